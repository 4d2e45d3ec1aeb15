/** Running statistics that give a mean and a variance, and that merge without losing precision. */
export interface Moments {
  count: number;
  sum: number;
  mean: number;
  /** The sum of squared distances from the mean. */
  m2: number;
  min: number;
  max: number;
}

export function noMoments(): Moments {
  return { count: 0, sum: 0, mean: 0, m2: 0, min: Infinity, max: -Infinity };
}

/** Welford's update. */
export function addNumber(moments: Moments, value: number): void {
  const distance = value - moments.mean;
  moments.count++;
  moments.sum += value;
  moments.mean += distance / moments.count;
  moments.m2 += distance * (value - moments.mean);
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
    m2: a.m2 + b.m2 + (distance * distance * a.count * b.count) / count,
    min: Math.min(a.min, b.min),
    max: Math.max(a.max, b.max),
  };
}
