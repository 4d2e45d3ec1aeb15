import type { TaskContext } from '../../core/executor/task.ts';
import { privateCopy, reviveClosure, type ShippedClosure } from '../../data/closures/closure.ts';
import { throwInvalidResult } from '../functions/collect-fields.ts';
import { compiledProgram, type CompiledProgram } from './loops.ts';
import { activeSides, type Setup, type State } from './state.ts';
import { Tracer } from './tracer.ts';
import { copyValue, VertexStore } from './vertex-store.ts';

const CHUNK_SIZE = 1024;

/** One task's view of a running Pregel program. */
export class PregelWorker {
  readonly state: State;
  readonly compiled: CompiledProgram;
  readonly store: VertexStore;
  readonly tracer: Tracer | undefined;
  /** The in-degrees, out-degrees or both: for each vertex, how many arcs it activates. */
  readonly activeDegrees: Int32Array[];
  /** Fields that the vertex program returned, for which the state has no column. */
  readonly missingColumns = new Set<string>();

  /** `occasion` distinguishes this task from the run's others, to seed `Math.random` and to key accumulator updates. */
  constructor(
    readonly task: TaskContext,
    readonly setup: Setup,
    occasion: string,
  ) {
    this.state = setup.state;
    this.compiled = compiledProgram(task.heap, setup.state);
    this.store = new VertexStore(task, setup);
    this.tracer = setup.state.program.isTraced ? new Tracer() : undefined;
    this.activeDegrees = activeSides(setup.state.program).map((side) =>
      task.heap.view(side === 'sources' ? setup.degrees.outDegree : setup.degrees.inDegree),
    );
    const { sendMessage, mergeMessages, vertexProgram } = setup.functions;
    const revive = (shipped: ShippedClosure): unknown =>
      reviveClosure(task, privateCopy(shipped, this.compiled.label), `${occasion}/${task.partition}`);
    this.compiled.loops.bind({
      sendMessage: revive(sendMessage),
      mergeMessages: revive(mergeMessages),
      vertexProgram: vertexProgram && revive(vertexProgram),
      store: this.store,
      tracer: this.tracer,
      copy: (message) => copyValue(task, message),
      onUnknownField: (result, name) => {
        if (name === undefined || Array.isArray(result)) throwInvalidResult('vertexProgram', result);
        this.missingColumns.add(name);
      },
    });
  }

  /** Runs a compiled loop in chunks, since the loop does not check for cancellation itself. */
  inChunks(from: number, to: number, loop: (from: number, to: number) => void): void {
    for (let start = from; start < to; start += CHUNK_SIZE) {
      this.task.checkCancelled();
      loop(start, Math.min(to, start + CHUNK_SIZE));
    }
  }
}
