import type { Allocator } from '../../../engine/core/memory/heap.ts';
import { allocateArray } from '../../../engine/data/columns/scratch.ts';
import { kernelsOf, type Bytes } from './kernels.ts';
import type { Code } from './policies.ts';

/** x⁸ + x⁴ + x³ + x² + 1, as in HDFS. */
const POLYNOMIAL = 285;

/** The product in GF(256). It only fills the kernel's small tables, so it needs no logarithms. */
function multiply(a: number, b: number): number {
  let product = 0;
  for (let shifted = a, bits = b; bits > 0; bits >>= 1) {
    if (bits & 1) product ^= shifted;
    shifted = (shifted << 1) ^ (shifted & 128 ? POLYNOMIAL : 0);
  }
  return product;
}

/** The multiplicative inverse in GF(256). `a` must not be 0. */
function inverse(a: number): number {
  let candidate = 1;
  while (multiply(a, candidate) !== 1) candidate++;
  return candidate;
}

function unitRow(length: number, position: number): number[] {
  return Array.from({ length }, (_, column) => Number(column === position));
}

/** By Gauss-Jordan elimination. The matrix must have an inverse, as any square choice of a Cauchy code's rows has. */
function invertMatrix(matrix: readonly number[][]): number[][] {
  const size = matrix.length;
  const rows = matrix.map((row, i) => [...row, ...unitRow(size, i)]);
  for (let column = 0; column < size; column++) {
    const found = rows.findIndex((row, i) => i >= column && row[column] !== 0);
    const scale = inverse(rows[found][column]);
    const pivot = rows[found].map((value) => multiply(value, scale));
    rows[found] = rows[column];
    for (const [i, row] of rows.entries()) {
      rows[i] = i === column ? pivot : row.map((value, j) => value ^ multiply(row[column], pivot[j]));
    }
  }
  return rows.map((row) => row.slice(size));
}

/** The kernel always writes three shards, which is the most that any policy can lose. */
const OUTPUTS = [0, 1, 2];
const HALF_BYTE_VALUES = 16;

/** HDFS's systematic Cauchy matrix: parity row i, column j is the inverse of i XOR j, with i counted from `data`. */
function generatorRow({ data }: Code, shard: number): number[] {
  return shard < data ? unitRow(data, shard) : Array.from({ length: data }, (_, column) => inverse(shard ^ column));
}

/** Output i becomes the sum of `rows[i][j]` times input j. */
function combine(allocator: Allocator, rows: number[][], inputs: Bytes[], outputs: Bytes[]): void {
  const [tables, tablesSlice] = allocateArray(allocator, 'u8', inputs.length * OUTPUTS.length * 2 * HALF_BYTE_VALUES);
  const [addresses, addressesSlice] = allocateArray(allocator, 'u32', inputs.length);
  const padded = OUTPUTS.map((output) => Math.min(output, outputs.length - 1));
  let position = 0;
  for (const [input, { offset }] of inputs.entries()) {
    addresses[input] = offset;
    for (const output of padded) {
      for (const shift of [0, 4]) {
        for (let half = 0; half < HALF_BYTE_VALUES; half++)
          tables[position++] = multiply(rows[output][input], half << shift);
      }
    }
  }
  const targets = padded.map((output) => outputs[output].offset);
  const kernels = kernelsOf(allocator.heap);
  kernels.combineShards(tablesSlice.offset, addressesSlice.offset, inputs.length, ...targets, inputs[0].length);
  allocator.free([tablesSlice, addressesSlice]);
}

/** Fills the parity shards, which follow the data shards. All have one length. */
export function encodeShards(allocator: Allocator, code: Code, shards: Bytes[]): void {
  const rows = Array.from({ length: code.parity }, (_, parity) => generatorRow(code, code.data + parity));
  combine(allocator, rows, shards.slice(0, code.data), shards.slice(code.data));
}

/** Rebuilds the data shards that are not in `intact`, which has the positions of exactly `code.data` shards. */
export function decodeShards(allocator: Allocator, code: Code, shards: Bytes[], intact: number[]): void {
  const lost = [...Array(code.data).keys()].filter((shard) => !intact.includes(shard));
  if (lost.length === 0) return;
  const solution = invertMatrix(intact.map((shard) => generatorRow(code, shard)));
  const pick = <T>(items: T[], positions: number[]): T[] => positions.map((position) => items[position]);
  combine(allocator, pick(solution, lost), pick(shards, intact), pick(shards, lost));
}
