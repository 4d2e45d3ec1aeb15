import { describe, expect, test } from 'vitest';
import { createSharedMemory, Heap, HEAP_START } from '../../../src/engine/core/memory/heap.ts';
import { byteLength } from '../../../src/engine/core/memory/slice.ts';
import { checksumOf } from '../../../src/io/tables/coding/kernels.ts';
import { POLICIES } from '../../../src/io/tables/coding/policies.ts';
import { decodeShards, encodeShards } from '../../../src/io/tables/coding/reed-solomon.ts';
import { choices } from '../../support/storage.ts';

const heap = new Heap(createSharedMemory());
let end = HEAP_START;
const allocator = {
  heap,
  free() {},
  allocate(type, length) {
    const slice = { $slice: type, offset: end, length, allocation: end };
    heap.growTo((end += Math.ceil(byteLength(slice) / 4) * 4));
    return slice;
  },
};

function put(bytes: ArrayLike<number>) {
  const slice = allocator.allocate('u8', bytes.length);
  heap.view(slice).set(bytes);
  return slice;
}

function encode(policy: string, data: number[][]) {
  const code = POLICIES[policy];
  const shards = [...data, ...Array.from({ length: code.parity }, () => data[0].map(() => 99))].map(put);
  encodeShards(allocator, code, shards);
  return shards;
}

const contents = (shards) => shards.map((shard) => [...heap.view(shard)]);

/** By logarithms, byte by byte: another way than the kernel's. */
function plainParity(data: number[][], spare: number) {
  const powers = [1];
  while (powers.length < 255) powers.push((powers.at(-1)! << 1) ^ (powers.at(-1)! > 127 ? 285 : 0));
  const divide = (a, b) => (a === 0 ? 0 : powers[(powers.indexOf(a) - powers.indexOf(b) + 255) % 255]);
  return Array.from({ length: spare }, (_, row) =>
    data[0].map((_, at) =>
      data.reduce((sum, shard, column) => sum ^ divide(shard[at], (data.length + row) ^ column), 0),
    ),
  );
}

describe('Reed-Solomon', () => {
  test("gives the parity that follows from HDFS's definition", () => {
    expect(contents(encode('RS-3-2', [[1], [2], [3]])).flat()).toEqual([1, 2, 3, 246, 154]);
    expect(contents(encode('RS-6-3', [[1], [2], [3], [4], [5], [6]])).flat()).toEqual([
      1, 2, 3, 4, 5, 6, 242, 187, 184,
    ]);
  });

  test.each(['RS-3-2', 'RS-6-3'])('%s gives the data back from any choice of shards, at awkward lengths', (policy) => {
    const code = POLICIES[policy];
    for (const length of [1, 15, 31, 32, 33, 64, 95, 257]) {
      const data = Array.from({ length: code.data }, (_, shard) =>
        Array.from({ length }, (_, at) => (at * 37 + shard * 101 + at * shard) % 256),
      );
      const encoded = contents(encode(policy, data));
      expect(encoded.slice(code.data)).toEqual(plainParity(data, code.parity));
      for (const intact of choices([...encoded.keys()], code.data)) {
        const shards = encoded.map((shard, i) => put(intact.includes(i) ? shard : shard.map(() => 7)));
        decodeShards(allocator, code, shards, intact);
        expect(contents(shards.slice(0, code.data)).join()).toBe(data.join());
      }
    }
  });
});

test.each([
  ['', 'ef46db3751d8e999'],
  ['a', 'd24ec4f1a98c6e5b'],
  ['abc', '44bc2cf5ad770999'],
  ['Nobody inspects the spammish repetition', 'fbcea83c8a378bf1'],
  ['The quick brown fox jumps over the lazy dog', '0b242d361fda71bc'],
])('the checksum of %j is its published XXH64', (text, expected) => {
  expect(checksumOf(heap, put(Buffer.from(text)))).toBe(expected);
});
