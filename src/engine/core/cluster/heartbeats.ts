import type { Clock } from '../host/clock.ts';
import type { Reachable } from '../host/rpc.ts';
import type { DriverServer } from './driver-server.ts';
import type { ExecutorPool, RunningExecutor } from './executor-pool.ts';

const HEARTBEAT_MS = 1000;

/** Beats are counted, not timed, so that a laptop's sleep does not look like a death. */
export const MAX_MISSED_HEARTBEATS = 10;

/**
 * Asks each executor for its speed every second, and has one replaced that neither answers nor is in a task. A task
 * cannot be interrupted to answer, and may take as long as it likes. Returns the function that stops watching.
 */
export function watchExecutors(
  pool: Pick<ExecutorPool, 'executors' | 'kill'>,
  driver: Reachable<Pick<DriverServer, 'isWorking' | 'noteHeartbeat'>>,
  clock: Clock,
): () => void {
  const missedBeats = new WeakMap<RunningExecutor, number>();

  async function check(executor: RunningExecutor): Promise<void> {
    if (!missedBeats.has(executor)) {
      missedBeats.set(executor, 0);
      const speed = await executor.remote.heartbeat();
      missedBeats.delete(executor);
      return driver.noteHeartbeat(executor.id, speed);
    }
    const working = await driver.isWorking(executor.id);
    const missed = missedBeats.get(executor);
    if (missed === undefined) return;
    missedBeats.set(executor, working ? 0 : missed + 1);
    if (!working && missed + 1 >= MAX_MISSED_HEARTBEATS) await pool.kill(executor.id, 'it stopped answering');
  }

  function beat(): void {
    for (const executor of pool.executors) void check(executor);
    stop = clock.after(HEARTBEAT_MS, beat);
  }

  let stop = clock.after(HEARTBEAT_MS, beat);
  return () => stop();
}
