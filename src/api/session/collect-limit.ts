import { KindlingError } from '../../engine/core/common/errors.ts';
import { formatBytes, formatCount } from '../../engine/core/common/format.ts';

/** All of a tab's threads share a JavaScript heap of about 4 GiB, and a thread that exhausts it kills the tab. */
export const MAX_COLLECTED_BYTES = 2 ** 30;

/** Refuses a result before it is turned into JavaScript values, if those would take too much of the kernel's heap. */
export function checkCollectSize(rows: number, estimatedBytes: number): void {
  if (estimatedBytes <= MAX_COLLECTED_BYTES) return;
  throw new KindlingError(
    `This would bring ${formatCount(rows)} rows, about ${formatBytes(estimatedBytes)}, into the notebook, and ` +
      `the limit is ${formatBytes(MAX_COLLECTED_BYTES)}. Use take(n), filter or aggregate first, or write them to a file.`,
  );
}
