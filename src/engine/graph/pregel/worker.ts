import type { TaskContext } from '../../core/executor/task.ts';
import { privateCopy, reviveClosure } from '../../data/closures/closure.ts';
import { ValueWriter } from '../../data/values/codec.ts';
import { throwInvalidResult } from '../functions/collect-fields.ts';
import { Buffers } from './buffers.ts';
import { compiledProgram, type CompiledProgram } from './loops.ts';
import type { Functions, Side } from './program.ts';
import { Mail, type Setup, type State } from './state.ts';
import { Tracer } from './tracer.ts';
import { copyValue, VertexStore } from './vertex-store.ts';

/**
 * A loop that runs long in its first call is compiled in mid-run, before the code after it has been seen, and is then
 * thrown out again and again. So chunks start short.
 */
const FIRST_CHUNK_SIZE = 4;
const MAX_CHUNK_SIZE = 256;

/** One task's view of a running Pregel program. */
export class PregelWorker {
  readonly state: State;
  readonly compiled: CompiledProgram;
  readonly buffers: Buffers;
  readonly store: VertexStore;
  readonly tracer: Tracer | undefined;
  /** How many arcs each vertex has at each end. */
  readonly degrees: Record<Side, Int32Array>;
  /** Fields that the vertex program returned, for which the state has no column. */
  readonly missingColumns = new Set<string>();
  private stream: ValueWriter | undefined;

  /**
   * `occasion` distinguishes this task from the run's others, to seed `Math.random` and to key accumulator updates.
   * Only the functions that it `calls` are revived, since each costs a check of all that it captured. A dense scan
   * has its own `sendToDst`, and so its own copy of `sendMessage`, in which the JIT then sees only that one.
   */
  constructor(
    readonly task: TaskContext,
    readonly setup: Setup,
    occasion: string,
    calls: readonly (keyof Functions)[],
    isDenseScan = false,
  ) {
    this.state = setup.state;
    this.compiled = compiledProgram(task.heap, setup.state);
    this.buffers = new Buffers(task, setup.state.buffers);
    this.store = new VertexStore(task, setup, this.buffers);
    this.tracer = setup.state.program.isTraced ? new Tracer() : undefined;
    // A task that failed may have left messages in the thread's own buffers.
    const { log, partial } = this.compiled;
    if (partial.taskState.end > 0) partial.kinds.fill(Mail.none);
    log.length = partial.taskState.end = 0;
    const { outDegree, inDegree } = setup.degrees;
    this.degrees = { sources: task.heap.view(outDegree), targets: task.heap.view(inDegree) };
    const revive = (name: keyof Functions): unknown => {
      const shipped = calls.includes(name) && setup.functions[name];
      const label = this.compiled.label + (isDenseScan && name === 'sendMessage' ? ' dense' : '');
      return shipped && reviveClosure(task, privateCopy(shipped, label), `${occasion}/${task.partition}`);
    };
    this.compiled.loops.bind({
      sendMessage: revive('sendMessage'),
      mergeMessages: revive('mergeMessages'),
      vertexProgram: revive('vertexProgram'),
      store: this.store,
      tracer: this.tracer,
      copy: (message) => copyValue(task, message),
      encode: (message) => {
        const { position } = (this.stream ??= new ValueWriter(task));
        this.stream.write(message);
        return position;
      },
      onUnknownField: (result, name) => {
        if (name === undefined || Array.isArray(result)) throwInvalidResult('vertexProgram', result);
        this.missingColumns.add(name);
      },
    });
  }

  /** Runs a compiled loop in chunks, since the loop does not check for cancellation itself. */
  inChunks(from: number, to: number, loop: (from: number, to: number) => void): void {
    for (let start = from, size = FIRST_CHUNK_SIZE; start < to; size = Math.min(MAX_CHUNK_SIZE, 4 * size)) {
      this.task.checkCancelled();
      loop(start, Math.min(to, (start += size)));
    }
  }

  /** Makes the messages encoded since the last call a sender's stream, and returns whether there were any. */
  finishStream(sender: number): boolean {
    const encoded = this.stream?.finish();
    if (!encoded) return false;
    this.stream = undefined;
    this.buffers.write('stream', sender, this.task.heap.view(encoded));
    this.task.free(encoded);
    return true;
  }
}
