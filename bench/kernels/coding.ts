import { createSharedMemory, Heap, HEAP_START, type Allocator } from '../../src/engine/core/memory/heap.ts';
import { alignedSize, byteLength } from '../../src/engine/core/memory/slice.ts';
import { checksumOf } from '../../src/io/tables/coding/kernels.ts';
import { POLICIES, type Policy } from '../../src/io/tables/coding/policies.ts';
import { decodeShards, encodeShards } from '../../src/io/tables/coding/reed-solomon.ts';
import { MAX_BLOCK_BYTES } from '../../src/io/tables/segments/segment.ts';

/** More than a processor's cache holds. */
const BLOCKS = 16;
const ROUNDS = 5;

export type Rates = Record<'encode' | 'decode' | 'checksum', number>;

function growingAllocator(): Allocator {
  const heap = new Heap(createSharedMemory());
  let end = HEAP_START;
  return {
    heap,
    free() {},
    allocate(type, length) {
      const slice = { $slice: type, offset: end, length, allocation: end };
      heap.growTo((end += alignedSize(byteLength(slice))));
      return slice;
    },
  };
}

/** GB of data a second, on this thread. Decoding rebuilds as many data shards as the code can lose. */
export function measureCoding(policy: Exclude<Policy, 'replicated'>): Rates {
  const allocator = growingAllocator();
  const { heap } = allocator;
  const code = POLICIES[policy];
  const length = Math.ceil(MAX_BLOCK_BYTES / code.data);
  const noise = Uint8Array.from({ length: length + BLOCKS * code.data }, (_, i) => Math.imul(i, 0x9e3779b1) >>> 24);
  const blocks = Array.from({ length: BLOCKS }, () =>
    Array.from({ length: code.data + code.parity }, () => allocator.allocate('u8', length)),
  );
  const data = blocks.flatMap((shards) => shards.slice(0, code.data));
  data.forEach((shard, i) => heap.view(shard).set(noise.subarray(i, i + length)));
  const checksums = (): string => data.map((shard) => checksumOf(heap, shard)).join();

  function rateOf(work: () => unknown): number {
    const times = Array.from({ length: ROUNDS }, () => {
      const start = performance.now();
      work();
      return performance.now() - start;
    });
    return (data.length * length) / times.sort((a, b) => a - b)[ROUNDS >> 1] / 1e6;
  }

  const original = checksums();
  const encode = rateOf(() => blocks.forEach((shards) => encodeShards(allocator, code, shards)));
  for (const shards of blocks) for (const shard of shards.slice(0, code.parity)) heap.clear(shard);
  const intact = [...blocks[0].keys()].slice(code.parity);
  const decode = rateOf(() => blocks.forEach((shards) => decodeShards(allocator, code, shards, intact)));
  if (checksums() !== original) throw new Error('Decoding did not give the data back.');
  return { encode, decode, checksum: rateOf(checksums) };
}
