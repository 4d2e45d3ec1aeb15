// The hashes by which GraphX places edges, on 64-bit ids given as two 32-bit halves.
import { absorbWord, scrambleWord } from '../../core/common/murmur.ts';

const WORD = 2 ** 32;

/** Never negative, and exact below 2^52. On doubles, `%` is a slow call. */
function modulo(value: number, modulus: number): number {
  return (value - Math.floor(value / modulus) * modulus) | 0;
}

/** `abs(id * 1125899906842597) % modulus`, where the product wraps at 64 bits. `modulus` is at most 2^20. */
export function mixedModulo(high: number, low: number, modulus: number): number {
  // The multiplier is 2^50 - 27.
  const lowProduct = -27 * (low >>> 0);
  const carry = Math.floor(lowProduct / WORD);
  const productHigh = ((low << 18) - Math.imul(high, 27) + carry) | 0;
  const productLow = lowProduct - carry * WORD;
  const residue = modulo(modulo(productHigh, modulus) * WORD + productLow, modulus);
  return productHigh < 0 && residue > 0 ? modulus - residue : residue;
}

/** What one id contributes to the hash of a pair. */
export function pairWord(high: number, low: number): number {
  return scrambleWord(high === low >> 31 ? low : high ^ low);
}

const HASH_OF_TUPLE2 = -1778623094;
const PAIR_SEED = absorbWord(0xcafebabe | 0, scrambleWord(HASH_OF_TUPLE2));

/** Scala 2.13's hash of a pair, before the finaliser of MurmurHash3. */
export function unmixedPairHash(firstWord: number, secondWord: number): number {
  return absorbWord(absorbWord(PAIR_SEED, firstWord), secondWord) ^ 2;
}
