import { formatBytes } from './format-bytes.ts';
import { LARGEST_BUDGET } from './heap.ts';
import type { MemoryManager } from './memory-manager.ts';

/** Why a step cannot have its memory, and the way forward. */
export function refusalMessage(step: string, neededBytes: number, { usedBytes, budget }: MemoryManager): string {
  const raise = budget < LARGEST_BUDGET ? `, or raise the budget with spark.configure({ memory: '4g' })` : '';
  return (
    `"${step}" needs another ${formatBytes(neededBytes)}, but running work already holds ${formatBytes(usedBytes)} ` +
    `of the memory budget of ${formatBytes(budget)}. Work on less data (filter it, select fewer columns or take a ` +
    `sample)${raise}.`
  );
}
