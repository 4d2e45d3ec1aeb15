import { wordAt } from '../../../engine/core/memory/assembly/arrays';
import { addFour, addScaled, dot, dotFour, FLOAT, floatAt, setFloat } from './vectors';

/** This many bytes of item factors stay in the first-level cache while a group of users is scored against them. */
const BLOCK_BYTES: usize = 16384;

/**
 * scores[user][item] = vector of user · vector of item + itemBiases[item] + offsets[user], for a group of users whose
 * vectors' addresses are in `userVectors`.
 */
export function scoreItems(
  scores: usize,
  userVectors: usize,
  offsets: usize,
  users: usize,
  itemFactors: usize,
  itemBiases: usize,
  items: usize,
  rowBytes: usize,
): void {
  const blockItems = max<usize>(4, (BLOCK_BYTES / max(rowBytes, FLOAT)) & ~3);
  for (let first: usize = 0; first < items; first += blockItems) {
    const end = min(items, first + blockItems);
    for (let user: usize = 0; user < users; user++) {
      const vector = wordAt(userVectors, user),
        offset = floatAt(offsets, user);
      const userScores = scores + user * items * FLOAT;
      let item = first;
      for (; item + 4 <= end; item += 4) {
        const row = itemFactors + item * rowBytes;
        const products = dotFour(vector, row, row + rowBytes, row + 2 * rowBytes, row + 3 * rowBytes, rowBytes);
        const biased = f32x4.add(products, v128.load(itemBiases + item * FLOAT));
        v128.store(userScores + item * FLOAT, f32x4.add(biased, f32x4.splat(offset)));
      }
      for (; item < end; item++) {
        setFloat(
          userScores,
          item,
          scoreItem(vector, offset, itemFactors + item * rowBytes, floatAt(itemBiases, item), rowBytes),
        );
      }
    }
  }
}

/** One entry of `scoreItems`, with bit-identical rounding. */
export function scoreItem(userVector: usize, offset: f32, itemVector: usize, itemBias: f32, rowBytes: usize): f32 {
  return dot(userVector, itemVector, rowBytes) + itemBias + offset;
}

/** Adds the rows of `matrix` that `indices` lists to `sum`. */
export function addRows(sum: usize, matrix: usize, indices: usize, count: usize, rowBytes: usize): void {
  let i: usize = 0;
  for (; i + 4 <= count; i += 4) {
    const a = matrix + wordAt(indices, i) * rowBytes,
      b = matrix + wordAt(indices, i + 1) * rowBytes;
    const c = matrix + wordAt(indices, i + 2) * rowBytes,
      d = matrix + wordAt(indices, i + 3) * rowBytes;
    addFour(sum, f32x4.splat(1), a, b, c, d, rowBytes);
  }
  for (; i < count; i++) addScaled(sum, 1, matrix + wordAt(indices, i) * rowBytes, rowBytes);
}

/** The first position from `from` on whose score exceeds `threshold`, or `count`. */
export function nextAbove(scores: usize, from: usize, count: usize, threshold: f32): usize {
  const thresholds = f32x4.splat(threshold);
  let at = from;
  while (at + 4 <= count && !v128.any_true(f32x4.gt(v128.load(scores + at * FLOAT), thresholds))) at += 4;
  while (at < count && !(floatAt(scores, at) > threshold)) at++;
  return at;
}
