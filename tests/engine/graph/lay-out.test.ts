import { expect, test } from 'vitest';
import { allocateCopy } from '../../../src/engine/core/memory/heap.ts';
import { viewEdgeEnds } from '../../../src/engine/graph/partitions/edge-partition.ts';
import { layOutEdges, packedSize, packEdges } from '../../../src/engine/graph/partitions/lay-out.ts';
import { vertexRanges } from '../../../src/engine/graph/partitions/vertex-ranges.ts';
import { scratchMemory } from '../../support/scratch-memory.ts';

test.each([
  [2 ** 16, 4],
  [2 ** 16 + 1, 5],
  [2 ** 20, 5],
  [2 ** 24, 6],
  [2 ** 24 + 1, 7],
])('edges among %i vertices pass through %i bytes each', (vertexCount, size) => {
  const memory = scratchMemory();
  const last = vertexCount - 1;
  const list = {
    sources: allocateCopy(memory, 'i32', [last, 0, last, 33, 1]),
    targets: allocateCopy(memory, 'i32', [last, last, 0, 32, last]),
  };
  const ranges = vertexRanges(vertexCount);
  const [sources, targets] = viewEdgeEnds(memory, layOutEdges(memory, [packEdges(memory, list, ranges)], ranges));

  expect(packedSize(vertexCount)).toBe(size);
  expect([...sources]).toEqual([last, 33, last, 0, 1]);
  expect([...targets]).toEqual([0, 32, last, last, last]);
});
