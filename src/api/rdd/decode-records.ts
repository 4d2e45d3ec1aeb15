import type { Heap } from '../../engine/core/memory/heap.ts';
import { ValueReader } from '../../engine/data/values/codec.ts';
import { decodedSize, type StoredRecords } from '../../engine/rdd/records.ts';
import { SizeTracker } from '../../engine/rdd/size-tracker.ts';
import { checkCollectSize, MAX_COLLECTED_BYTES } from '../session/collect-limit.ts';

/** Brings an action's records into the kernel, unless they would not fit its heap. */
export function decodeAll<T>(partitions: readonly StoredRecords[], heap: Heap, limit = Infinity): T[] {
  const records = partitions.reduce((total, { count }) => total + count, 0);
  const bytes = partitions.reduce((total, { stream }) => total + stream.length, 0);
  checkCollectSize(records, decodedSize(bytes, records));
  const values: T[] = [];
  const gauge = new SizeTracker();
  for (const { count, stream } of partitions) {
    const reader = new ValueReader(heap.view(stream), undefined);
    for (let i = 0; i < count && values.length < limit; i++) {
      values.push(reader.read() as T);
      // Some values, such as small Sets, take far more room than their bytes suggest.
      if (gauge.add(values.at(-1)) > MAX_COLLECTED_BYTES)
        checkCollectSize(records, (gauge.bytes * records) / values.length);
    }
  }
  return values;
}
