/** If `min` exceeds `max`, as when something is wider than its container, the result is `max`. */
export function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}
