import { totalWeight, type Offer, type PendingTask } from './task-set.ts';

/**
 * Spark's way: shuffle the free executors, then deal tasks to them in turn, in partition order, the local ones first.
 * It takes all executors to be equal. Only the length of a message goes by speed: Spark hands over one task at a time, so
 * a slow executor must not be tied up for longer than a fast one by tasks that were sent ahead.
 */
export function roundRobin({ tasks, executors, batchWeight, random }: Offer): Map<number, PendingTask[]> {
  const batches = new Map<number, PendingTask[]>(
    executors
      .filter(({ busyFor }) => busyFor === 0)
      .map(({ id }) => ({ id, place: random() }))
      .sort((a, b) => a.place - b.place)
      .map(({ id }) => [id, []]),
  );
  const speeds = new Map(executors.map(({ id, speed }) => [id, speed]));
  const fairShare = Math.ceil(tasks.length / executors.length);
  const waiting = tasks.toSorted((a, b) => a.partition - b.partition);

  function deal(suits: (task: PendingTask, executor: number) => boolean): boolean {
    let dealt = false;
    for (const [executor, batch] of batches) {
      const position = waiting.findIndex((task) => suits(task, executor));
      if (position < 0 || batch.length >= fairShare) continue;
      if (batch.length > 0 && totalWeight(batch) + waiting[position].weight > batchWeight * speeds.get(executor)!)
        continue;
      batch.push(...waiting.splice(position, 1));
      dealt = true;
    }
    return dealt;
  }

  while (deal((task, executor) => task.preferredExecutor === executor));
  while (deal(() => true));
  return batches;
}
