// Vectors are addresses of 32-bit floats. `rowBytes` is their length in bytes, padded with zeros to a multiple of 16.

export const FLOAT: usize = 4;
export const LANES: usize = 16;

// @inline
export function plusProduct(sum: v128, a: v128, b: v128): v128 {
  return f32x4.add(sum, f32x4.mul(a, b));
}

// A shuffle, unlike a splat of the extracted lane, folds into the multiplication that follows on Arm.
// @inline
export function lane0(a: v128): v128 {
  return v128.shuffle<f32>(a, a, 0, 0, 0, 0);
}
// @inline
export function lane1(a: v128): v128 {
  return v128.shuffle<f32>(a, a, 1, 1, 1, 1);
}
// @inline
export function lane2(a: v128): v128 {
  return v128.shuffle<f32>(a, a, 2, 2, 2, 2);
}
// @inline
export function lane3(a: v128): v128 {
  return v128.shuffle<f32>(a, a, 3, 3, 3, 3);
}

// @inline
export function sumLanes(a: v128): f32 {
  return f32x4.extract_lane(a, 0) + f32x4.extract_lane(a, 1) + (f32x4.extract_lane(a, 2) + f32x4.extract_lane(a, 3));
}

// @inline
function sumPairs(a: v128, b: v128): v128 {
  return f32x4.add(v128.shuffle<f32>(a, b, 0, 2, 4, 6), v128.shuffle<f32>(a, b, 1, 3, 5, 7));
}

// @inline
export function dot(a: usize, b: usize, rowBytes: usize): f32 {
  let sum = f32x4.splat(0);
  for (let at: usize = 0; at < rowBytes; at += LANES) sum = plusProduct(sum, v128.load(a + at), v128.load(b + at));
  return sumLanes(sum);
}

/** The dot products of `vector` with four rows. Each has the same bits as `dot` would give. */
// @inline
export function dotFour(vector: usize, a: usize, b: usize, c: usize, d: usize, rowBytes: usize): v128 {
  let sumA = f32x4.splat(0),
    sumB = sumA,
    sumC = sumA,
    sumD = sumA;
  for (let at: usize = 0; at < rowBytes; at += LANES) {
    const part = v128.load(vector + at);
    sumA = plusProduct(sumA, part, v128.load(a + at));
    sumB = plusProduct(sumB, part, v128.load(b + at));
    sumC = plusProduct(sumC, part, v128.load(c + at));
    sumD = plusProduct(sumD, part, v128.load(d + at));
  }
  return sumPairs(sumPairs(sumA, sumB), sumPairs(sumC, sumD));
}

/** Adds four rows to `target`, each times its lane of `scales`. */
// @inline
export function addFour(target: usize, scales: v128, a: usize, b: usize, c: usize, d: usize, rowBytes: usize): void {
  const scaleA = lane0(scales),
    scaleB = lane1(scales),
    scaleC = lane2(scales),
    scaleD = lane3(scales);
  for (let at: usize = 0; at < rowBytes; at += LANES) {
    const first = plusProduct(f32x4.mul(v128.load(a + at), scaleA), v128.load(b + at), scaleB);
    const second = plusProduct(f32x4.mul(v128.load(c + at), scaleC), v128.load(d + at), scaleD);
    v128.store(target + at, f32x4.add(v128.load(target + at), f32x4.add(first, second)));
  }
}

/** target += scale * source */
// @inline
export function addScaled(target: usize, scale: f32, source: usize, rowBytes: usize): void {
  const scales = f32x4.splat(scale);
  for (let at: usize = 0; at < rowBytes; at += LANES) {
    v128.store(target + at, plusProduct(v128.load(target + at), scales, v128.load(source + at)));
  }
}

/** target = scale * source */
// @inline
export function setScaled(target: usize, scale: f32, source: usize, rowBytes: usize): void {
  const scales = f32x4.splat(scale);
  for (let at: usize = 0; at < rowBytes; at += LANES)
    v128.store(target + at, f32x4.mul(scales, v128.load(source + at)));
}

// On shared memory, `memory.copy` and `memory.fill` call out to slow routines.
// @inline
export function copy(target: usize, source: usize, bytes: usize): void {
  for (let at: usize = 0; at < bytes; at += LANES) v128.store(target + at, v128.load(source + at));
}

// @inline
export function clear(target: usize, bytes: usize): void {
  for (let at: usize = 0; at < bytes; at += LANES) v128.store(target + at, f32x4.splat(0));
}

// @inline
export function floatAt(array: usize, index: usize): f32 {
  return load<f32>(array + index * FLOAT);
}

// @inline
export function setFloat(array: usize, index: usize, value: f32): void {
  store<f32>(array + index * FLOAT, value);
}
