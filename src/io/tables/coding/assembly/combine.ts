// Multiplying by a constant of GF(256) is linear, so a byte's product is the sum of the products of its two halves, and
// each half's 16 products fit one vector that a swizzle looks up. Method: Plank, Greenan and Miller, 2013.
import { wordAt } from '../../../../engine/core/memory/assembly/arrays';

const VECTOR: usize = 16;
/** The products of the low halves, then of the high halves. */
const TABLE: usize = 2 * VECTOR;

// @inline
function addProduct(sum: v128, table: usize, low: v128, high: v128): v128 {
  return v128.xor(sum, v128.xor(i8x16.swizzle(v128.load(table), low), i8x16.swizzle(v128.load(table, VECTOR), high)));
}

// @inline
function byteProduct(table: usize, byte: u8): u8 {
  return load<u8>(table + (byte & 15)) ^ load<u8>(table + VECTOR + (byte >> 4));
}

/**
 * Writes three linear combinations of the shards whose addresses are at `inputs`, in one pass over them. `tables` has,
 * for each input, a table for each output.
 */
export function combineShards(
  tables: usize,
  inputs: usize,
  inputCount: usize,
  outputA: usize,
  outputB: usize,
  outputC: usize,
  length: usize,
): void {
  const halfMask = i8x16.splat(15);
  let at: usize = 0;
  for (; at + 2 * VECTOR <= length; at += 2 * VECTOR) {
    let firstA = i8x16.splat(0);
    let firstB = firstA;
    let firstC = firstA;
    let secondA = firstA;
    let secondB = firstA;
    let secondC = firstA;
    for (let input: usize = 0; input < inputCount; input++) {
      const source = wordAt(inputs, input) + at;
      const table = tables + input * 3 * TABLE;
      const first = v128.load(source);
      const second = v128.load(source, VECTOR);
      const firstLow = v128.and(first, halfMask);
      const firstHigh = i8x16.shr_u(first, 4);
      const secondLow = v128.and(second, halfMask);
      const secondHigh = i8x16.shr_u(second, 4);
      firstA = addProduct(firstA, table, firstLow, firstHigh);
      secondA = addProduct(secondA, table, secondLow, secondHigh);
      firstB = addProduct(firstB, table + TABLE, firstLow, firstHigh);
      secondB = addProduct(secondB, table + TABLE, secondLow, secondHigh);
      firstC = addProduct(firstC, table + 2 * TABLE, firstLow, firstHigh);
      secondC = addProduct(secondC, table + 2 * TABLE, secondLow, secondHigh);
    }
    v128.store(outputA + at, firstA);
    v128.store(outputA + at, secondA, VECTOR);
    v128.store(outputB + at, firstB);
    v128.store(outputB + at, secondB, VECTOR);
    v128.store(outputC + at, firstC);
    v128.store(outputC + at, secondC, VECTOR);
  }
  for (; at < length; at++) {
    let sumA: u8 = 0;
    let sumB: u8 = 0;
    let sumC: u8 = 0;
    for (let input: usize = 0; input < inputCount; input++) {
      const byte = load<u8>(wordAt(inputs, input) + at);
      const table = tables + input * 3 * TABLE;
      sumA ^= byteProduct(table, byte);
      sumB ^= byteProduct(table + TABLE, byte);
      sumC ^= byteProduct(table + 2 * TABLE, byte);
    }
    store<u8>(outputA + at, sumA);
    store<u8>(outputB + at, sumB);
    store<u8>(outputC + at, sumC);
  }
}
