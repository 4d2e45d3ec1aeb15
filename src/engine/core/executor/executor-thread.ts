import type { ReadFile } from '../host/host.ts';
import { connect, serve } from '../host/rpc.ts';
import { Heap } from '../memory/heap.ts';
import { Executor } from './executor.ts';
import type { ExecutorLink, MemoryProvider } from './protocol.ts';

/** What the thread that started an executor can ask of it. Tasks come by the driver's own port. */
export interface ExecutorThread {
  start(memory: WebAssembly.Memory, driverPort: MessagePort): void;
  setSlowdown(factor: number): void;
  /** Answers with the executor's speed just now. */
  heartbeat(): number;
}

export function runExecutorThread(port: MessagePort, readFile: ReadFile): void {
  let executor: Executor;
  serve<ExecutorThread>(port, {
    start(memory, driverPort) {
      const driver = connect<MemoryProvider>(driverPort);
      const provider: MemoryProvider = { requestMemory: (needed, wanted) => void driver.requestMemory(needed, wanted) };
      executor = new Executor(new Heap(memory), provider, readFile);
      serve<ExecutorLink>(driverPort, { runBatch: (batch) => executor.runBatch(batch) });
    },
    setSlowdown: (factor) => void (executor.slowdown = factor),
    heartbeat: () => executor.probeSpeed(),
  });
}
