// Ways to make a fault land while a job runs, whichever thread is faster.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runInThisContext } from 'node:vm';
import { onTestFinished, vi } from 'vitest';
import type { ClusterManager } from '../../src/engine/core/cluster/cluster-manager.ts';
import type { JobRecord } from '../../src/engine/core/events/records.ts';
import { LoopBoard } from '../../src/engine/core/executor/loop-board.ts';
import { TaskScheduler } from '../../src/engine/core/scheduler/task-scheduler.ts';

/** A task that calls `pass` waits there until the gate is opened or the test ends. It gives back its argument. */
export function closedGate() {
  const folder = mkdtempSync(join(tmpdir(), 'kindling-gate-'));
  const open = () => rmSync(folder, { recursive: true, force: true });
  onTestFinished(open);
  // Only a cell's functions can capture variables, so the path is written into this one.
  const pass = runInThisContext(`(value) => {
    while (process.getBuiltinModule('node:fs').existsSync(${JSON.stringify(folder)}))
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    return value;
  }`) as <T>(value: T) => T;
  return { pass, open };
}

/** The numbers in a loop's journal that executors may write ahead of the driver: those of a dozen stages or so. */
const JOURNAL_ROOM = 768;

/**
 * Gives the next job as soon as it has reported that round, before the driver hears from an executor again. Until then a
 * loop has so little of its journal that it cannot get far ahead. The driver must be on this thread.
 */
export function untilRound(manager: Pick<ClusterManager, 'log' | 'flushEvents'>, round: number) {
  let resolve: (job: JobRecord) => void;
  const reached = new Promise<JobRecord>((settle) => (resolve = settle));
  const earlierJob = manager.log.jobs.at(-1)?.id ?? -1;
  async function look(): Promise<void> {
    await manager.flushEvents();
    const job = manager.log.jobs.find(({ id, iterations }) => id > earlierJob && iterations.length >= round);
    if (job) resolve(job);
  }

  const noteLogged = Reflect.get(LoopBoard.prototype, 'noteLogged');
  const inLoops = vi.spyOn(LoopBoard.prototype, 'noteLogged').mockImplementation(function (this: LoopBoard, entry) {
    noteLogged.call(this, { ...entry, position: entry.position + JOURNAL_ROOM - this.layout.journal.length });
    queueMicrotask(look);
  });
  const run = Reflect.get(TaskScheduler.prototype, 'run');
  const inStages = vi.spyOn(TaskScheduler.prototype, 'run').mockImplementation(function (this: TaskScheduler, tasks) {
    queueMicrotask(look);
    return run.call(this, tasks);
  });
  return reached.finally(() => [inLoops, inStages].forEach((spy) => spy.mockRestore()));
}
