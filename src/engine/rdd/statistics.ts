/** Enough of some numbers to give their mean and variance, in a form that merges without losing precision. */
export interface Moments {
  count: number;
  sum: number;
  mean: number;
  /** The sum of squared distances from the mean. */
  spread: number;
  min: number;
  max: number;
}

export function noMoments(): Moments {
  return { count: 0, sum: 0, mean: 0, spread: 0, min: Infinity, max: -Infinity };
}

/** Welford's update. */
export function addNumber(moments: Moments, value: number): void {
  const distance = value - moments.mean;
  moments.count++;
  moments.sum += value;
  moments.mean += distance / moments.count;
  moments.spread += distance * (value - moments.mean);
  moments.min = Math.min(moments.min, value);
  moments.max = Math.max(moments.max, value);
}

/** Chan's formula. */
export function mergeMoments(a: Moments, b: Moments): Moments {
  if (a.count === 0 || b.count === 0) return a.count === 0 ? b : a;
  const count = a.count + b.count;
  const distance = b.mean - a.mean;
  return {
    count,
    sum: a.sum + b.sum,
    mean: a.mean + (distance * b.count) / count,
    spread: a.spread + b.spread + (distance * distance * a.count * b.count) / count,
    min: Math.min(a.min, b.min),
    max: Math.max(a.max, b.max),
  };
}
