import type { TaskContext } from '../../core/executor/task.ts';
import { privateCopy, reviveClosure, type ShippedClosure } from '../../data/closures/index.ts';
import { refuseResult } from '../functions/collect-fields.ts';
import { compiledProgram, type CompiledProgram } from './loops.ts';
import { activeSides, type Setup, type State } from './state.ts';
import { Tracer } from './tracer.ts';
import { copyValue, VertexStore } from './vertex-store.ts';

const CHUNK = 1024;

/** One task's hold on a running program. */
export class PregelWorker {
  readonly state: State;
  readonly compiled: CompiledProgram;
  readonly store: VertexStore;
  readonly tracer: Tracer | undefined;
  /** The degrees that count the arcs which a vertex can make active. */
  readonly activeDegrees: Int32Array[];
  /** Fields that the vertex program returned, for which the state has no column. */
  readonly missingColumns = new Set<string>();

  /** `occasion` tells this task from all others of the run, for `Math.random` and accumulators. */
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
      noteField: (result, name) => {
        if (name === undefined || Array.isArray(result)) refuseResult('vertexProgram', result);
        this.missingColumns.add(name);
      },
    });
  }

  /** Runs a compiled loop a little at a time, since it does not look for a cancellation itself. */
  inChunks(from: number, to: number, loop: (from: number, to: number) => void): void {
    for (let start = from; start < to; start += CHUNK) {
      this.task.checkCancelled();
      loop(start, Math.min(to, start + CHUNK));
    }
  }
}
