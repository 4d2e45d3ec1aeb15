/** If `min` exceeds `max`, as when something is wider than its container, the result is `max`. */
export function clamp(value: number, min: number, max: number): number {
  return Math.min(Math.max(value, min), max);
}
