// XXH64, by Yann Collet. Spark seeds each value's hash with the last one's, which the libraries' seeds cannot hold or
// take only after an asynchronous start.

const PRIME_1 = 0x9e3779b185ebca87n;
const PRIME_2 = 0xc2b2ae3d27d4eb4fn;
const PRIME_3 = 0x165667b19e3779f9n;
const PRIME_4 = 0x85ebca77c2b2ae63n;
const PRIME_5 = 0x27d4eb2f165667c5n;

const wrap = (value: bigint): bigint => BigInt.asUintN(64, value);
const rotateLeft = (word: bigint, bits: bigint): bigint => wrap(word << bits) | (word >> (64n - bits));
const round = (lane: bigint, word: bigint): bigint => wrap(rotateLeft(wrap(lane + word * PRIME_2), 31n) * PRIME_1);

function hashStripes(view: DataView, end: number, seed: bigint): bigint {
  const lanes = [seed + PRIME_1 + PRIME_2, seed + PRIME_2, seed, seed - PRIME_1];
  for (let at = 0; at < end; at += 8) lanes[(at >> 3) & 3] = round(lanes[(at >> 3) & 3], view.getBigUint64(at, true));
  const [a, b, c, d] = lanes;
  const sum = rotateLeft(a, 1n) + rotateLeft(b, 7n) + rotateLeft(c, 12n) + rotateLeft(d, 18n);
  return lanes.reduce((hash, lane) => wrap((hash ^ round(0n, lane)) * PRIME_1 + PRIME_4), wrap(sum));
}

/** Of the first `length` bytes of the view. The result is unsigned. */
export function xxhash64(view: DataView, length: number, seed: bigint): bigint {
  let at = length - (length % 32);
  let hash = wrap((at > 0 ? hashStripes(view, at, seed) : seed + PRIME_5) + BigInt(length));
  for (; at + 8 <= length; at += 8)
    hash = wrap(rotateLeft(hash ^ round(0n, view.getBigUint64(at, true)), 27n) * PRIME_1 + PRIME_4);
  for (; at + 4 <= length; at += 4)
    hash = wrap(rotateLeft(hash ^ wrap(BigInt(view.getUint32(at, true)) * PRIME_1), 23n) * PRIME_2 + PRIME_3);
  for (; at < length; at++) hash = wrap(rotateLeft(hash ^ wrap(BigInt(view.getUint8(at)) * PRIME_5), 11n) * PRIME_1);
  hash = wrap((hash ^ (hash >> 33n)) * PRIME_2);
  hash = wrap((hash ^ (hash >> 29n)) * PRIME_3);
  return hash ^ (hash >> 32n);
}
