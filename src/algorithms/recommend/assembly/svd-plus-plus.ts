import { wordAt } from '../../../engine/core/memory/assembly/arrays';
import { addRows } from './scores';
import { addScaled, clear, floatAt, LANES, plusProduct, setFloat, setScaled, sumLanes } from './vectors';

let itemFactors: usize = 0;
let impliedFactors: usize = 0;
let itemBiases: usize = 0;
let rowBytes: usize = 0;
let mean: f32 = 0;
let deviation: f32 = 1;
let rate: f32 = 0;
let decay: f32 = 1;
let biasDecay: f32 = 1;

/** The items' q, y and biases, which `descendUser` updates in place. */
export function setItemParameters(factors: usize, implied: usize, biases: usize, bytes: usize): void {
  itemFactors = factors;
  impliedFactors = implied;
  itemBiases = biases;
  rowBytes = bytes;
}

/** Ratings are standardised by their mean and deviation, so that one learning rate suits every scale. */
export function setDescent(
  ratingMean: f32,
  ratingDeviation: f32,
  learningRate: f32,
  regParam: f32,
  biasRegParam: f32,
): void {
  mean = ratingMean;
  deviation = ratingDeviation;
  rate = learningRate;
  decay = 1 - learningRate * regParam;
  biasDecay = 1 - learningRate * biasRegParam;
}

/**
 * Takes one gradient step for each of a user's ratings, from the one at `firstRating` round to the one before it, and
 * gives the sum of their squared errors. `scratch` has room for two rows.
 *
 * Every step changes all of the user's y alike, so it is enough to follow z = Σ y / √count and the part of it that is
 * new, and to write the y once at the end: the same result as updating them every time, in linear time.
 */
export function descendUser(
  userFactors: usize,
  userBias: usize,
  items: usize,
  values: usize,
  count: usize,
  firstRating: usize,
  scratch: usize,
): f64 {
  const bytes = rowBytes,
    implied = scratch,
    impliedChange = scratch + bytes;
  const share: f32 = 1 / sqrt(<f32>count),
    decays = f32x4.splat(decay);
  clear(scratch, 2 * bytes);
  addRows(implied, impliedFactors, items, count, bytes);
  setScaled(implied, share, implied, bytes);
  let bias = load<f32>(userBias),
    totalDecay: f32 = 1,
    squaredErrors: f64 = 0;
  for (let step: usize = 0, i = firstRating; step < count; step++, i = i + 1 < count ? i + 1 : 0) {
    const item = wordAt(items, i),
      vector = itemFactors + item * bytes,
      itemBias = floatAt(itemBiases, item);
    let products = f32x4.splat(0);
    for (let at: usize = 0; at < bytes; at += LANES) {
      products = plusProduct(
        products,
        v128.load(vector + at),
        f32x4.add(v128.load(userFactors + at), v128.load(implied + at)),
      );
    }
    const error = (floatAt(values, i) - mean) / deviation - bias - itemBias - sumLanes(products);
    const stepSize = rate * error,
      stepSizes = f32x4.splat(stepSize);
    squaredErrors += error * error;
    bias = biasDecay * bias + stepSize;
    setFloat(itemBiases, item, biasDecay * itemBias + stepSize);
    for (let at: usize = 0; at < bytes; at += LANES) {
      const q = v128.load(vector + at),
        p = v128.load(userFactors + at),
        z = v128.load(implied + at);
      const gradientStep = f32x4.mul(stepSizes, q);
      v128.store(vector + at, plusProduct(f32x4.mul(decays, q), stepSizes, f32x4.add(p, z)));
      v128.store(userFactors + at, plusProduct(gradientStep, decays, p));
      v128.store(implied + at, plusProduct(gradientStep, decays, z));
      v128.store(impliedChange + at, plusProduct(gradientStep, decays, v128.load(impliedChange + at)));
    }
    totalDecay *= decay;
  }
  store<f32>(userBias, bias);
  for (let i: usize = 0; i < count; i++) {
    const y = impliedFactors + wordAt(items, i) * bytes;
    setScaled(y, totalDecay, y, bytes);
    addScaled(y, share, impliedChange, bytes);
  }
  return squaredErrors;
}
