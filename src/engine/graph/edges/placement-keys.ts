import type { Block } from '../../core/driver/dataset.ts';
import type { Planner, Procedure } from '../../core/driver/job.ts';
import { defineTask } from '../../core/executor/task.ts';
import type { Allocator, Heap } from '../../core/memory/heap.ts';
import type { Slice } from '../../core/memory/slice.ts';
import { RunsView } from '../../data/columns/dictionary.ts';
import { wordsOf } from '../../data/columns/gather.ts';
import { evenRanges, type Range } from '../../data/columns/partitioning.ts';
import { allocateArray } from '../../data/columns/scratch.ts';
import type { Column } from '../../data/columns/types.ts';
import type { IdIndex } from '../../data/ids/id-index.ts';
import { hashKey } from '../../data/ids/keys.ts';
import type { VertexSet } from '../graph.ts';
import { strategyOf, type KeyOf, type Partitioning } from '../partitions/strategies.ts';

interface KeyInput {
  index: IdIndex;
  partitioning: Partitioning;
  keys: Slice<'i32'>;
}

const KEYS_PER_TASK = 2 ** 16;

/** Enough to spread the hubs evenly, even where they have neighbouring ids. */
const MIN_BLOCKS = 2 ** 13;

/** In a large graph, neighbouring vertices are placed together, so that their values are read in long stretches. */
export function blockBitsFor(partitioning: Partitioning, vertexCount: number): number {
  if (!strategyOf(partitioning).keysBlocks || vertexCount <= 2 ** 15) return 0;
  return Math.max(4, Math.floor(Math.log2(vertexCount / MIN_BLOCKS)));
}

/** The tasks of a stage share their settings, so an executor computes the keys once for all of its own. */
const keysOfBlocks = new WeakMap<Partitioning, Int32Array>();

/** The keys of a strategy that `keysBlocks`. There are so few that a stage for them would cost more than they do. */
export function blockKeys(allocator: Allocator, partitioning: Partitioning, vertexCount: number): Int32Array {
  const count = Math.ceil(vertexCount / 2 ** blockBitsFor(partitioning, vertexCount));
  let known = keysOfBlocks.get(partitioning);
  if (known?.length !== count) {
    const { keyOf } = strategyOf(partitioning);
    keysOfBlocks.set(partitioning, (known = new Int32Array(count)));
    for (let block = 0; block < count; block++) known[block] = keyOf(0, 0, block);
  }
  const [keys] = allocateArray(allocator, 'i32', count);
  keys.set(known);
  return keys;
}

/** Returns a function from a vertex to its key. A text id is first replaced by the hash of its bytes. */
function keyReader(heap: Heap, { ids }: IdIndex, keyOf: KeyOf): (v: number) => number {
  if (ids.encoding === 'dictionary') {
    const texts = new RunsView(heap, ids.dictionary);
    return (v) => keyOf(0, hashKey(texts, v), v);
  }
  const values = heap.view((ids as Column & { encoding: 'plain' }).values);
  if (!(values instanceof BigInt64Array)) {
    return (v) => keyOf(Math.floor(values[v] / 2 ** 32), values[v] | 0, v);
  }
  const words = wordsOf(values);
  return (v) => keyOf(words[2 * v + 1], words[2 * v], v);
}

const keyRange = defineTask('graph.placementKeys', (task, input: KeyInput, { start, end }: Range): void => {
  const keyAt = keyReader(task.heap, input.index, strategyOf(input.partitioning).keyOf);
  const keys = task.heap.view(input.keys);
  for (let i = start; i < end; i++) keys[i] = keyAt(i);
  task.rows = end - start;
});

async function keyVertices(
  procedure: Procedure,
  { index, ranges, partitioning }: VertexSet & { partitioning: Partitioning },
): Promise<Slice<'i32'>> {
  const count = ranges.vertexCount;
  const keys = procedure.allocate('i32', count);
  const partitions = evenRanges(count, Math.max(1, Math.ceil(count / KEYS_PER_TASK)));
  await procedure.stage({ name: 'Hash the ids', task: keyRange, shared: { index, partitioning, keys }, partitions });
  return keys;
}

/** For each vertex, the key by which a strategy that hashes ids places its edges. */
export function placementKeys(planner: Planner, vertices: VertexSet, partitioning: Partitioning): Block<Slice<'i32'>> {
  return planner.procedure('Hash the vertex ids', keyVertices, { ...vertices, partitioning }, 'job');
}
