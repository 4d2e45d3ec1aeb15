import type { Block } from '../../core/driver/dataset.ts';
import type { Planner, Procedure } from '../../core/driver/job.ts';
import { defineTask } from '../../core/executor/task.ts';
import type { Heap } from '../../core/memory/heap.ts';
import type { Slice } from '../../core/memory/slice.ts';
import { RunsView } from '../../data/columns/dictionary.ts';
import { wordsOf } from '../../data/columns/gather.ts';
import type { Column } from '../../data/columns/types.ts';
import type { IdIndex } from '../../data/ids/id-index.ts';
import { hashKey } from '../../data/ids/keys.ts';
import type { VertexSet } from '../graph.ts';
import { strategyOf, type KeyOf, type Partitioning } from '../partitions/strategies.ts';
import { boundsOf, type VertexRanges } from '../partitions/vertex-ranges.ts';

interface KeyInput {
  index: IdIndex;
  ranges: VertexRanges;
  partitioning: Partitioning;
  keys: Slice<'i32'>;
}

/** In a large graph, vertices whose values share a cache line are placed together. */
function blockBitsFor(vertexCount: number): number {
  return vertexCount > 2 ** 15 ? 4 : 0;
}

/** Returns a function from a vertex to its key. A text id is first replaced by the hash of its bytes. */
function keyReader(heap: Heap, { ids, count }: IdIndex, keyOf: KeyOf): (v: number) => number {
  const blockBits = blockBitsFor(count);
  if (ids.encoding === 'dictionary') {
    const texts = new RunsView(heap, ids.dictionary);
    return (v) => keyOf(0, hashKey(texts, v), v >> blockBits);
  }
  const values = heap.view((ids as Column & { encoding: 'plain' }).values);
  if (!(values instanceof BigInt64Array)) {
    return (v) => keyOf(Math.floor(values[v] / 2 ** 32), values[v] | 0, v >> blockBits);
  }
  const words = wordsOf(values);
  return (v) => keyOf(words[2 * v + 1], words[2 * v], v >> blockBits);
}

const keyRange = defineTask('graph.placementKeys', (task, { index, ranges, partitioning, keys }: KeyInput): void => {
  const [start, end] = boundsOf(ranges, task.partition);
  const keyAt = keyReader(task.heap, index, strategyOf(partitioning).keyOf);
  const out = task.heap.view(keys);
  for (let v = start; v < end; v++) out[v] = keyAt(v);
  task.rows = end - start;
});

async function keyVertices(
  procedure: Procedure,
  { index, ranges, partitioning }: VertexSet & { partitioning: Partitioning },
): Promise<Slice<'i32'>> {
  const keys = procedure.allocate('i32', ranges.vertexCount);
  const shared = { index, ranges, partitioning, keys };
  await procedure.stage({ name: 'Hash the ids', task: keyRange, shared, partitions: ranges.count });
  return keys;
}

/** For each vertex, the key by which the strategy places its edges. */
export function placementKeys(planner: Planner, vertices: VertexSet, partitioning: Partitioning): Block<Slice<'i32'>> {
  return planner.procedure('Hash the vertex ids', keyVertices, { ...vertices, partitioning }, 'job');
}
