import { KindlingError } from '../../core/common/errors.ts';
import { formatBytes, formatCount } from '../../core/common/format.ts';

/** The memory budget, for steps that multiply rows. It never changes a result, so it is left out of fingerprints. */
export interface MemoryBudget {
  readonly $fingerprint: '';
  bytes: number;
}

/** An estimate: two 32-bit row positions, and one value for each column. */
function bytesPerRow(columns: number): number {
  return 8 + 6 * columns;
}

/** Fails early, with advice, if the rows would exceed the memory budget. */
export function checkRowsFit(what: string, rows: number, columns: number, budget: MemoryBudget, advice: string): void {
  const bytes = rows * bytesPerRow(columns);
  if (bytes <= budget.bytes) return;
  throw new KindlingError(
    `${what} gives at least ${formatCount(rows)} rows in one partition, which need about ${formatBytes(bytes)}, ` +
      `but the memory budget is ${formatBytes(budget.bytes)}. ${advice}`,
  );
}
