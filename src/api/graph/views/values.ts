import { KindlingError } from '../../../engine/core/common/errors.ts';

export function asText(value: unknown): string {
  if (value instanceof Date) return value.toISOString();
  if (typeof value !== 'object') return String(value as string | number | bigint | boolean);
  return value === null
    ? ''
    : JSON.stringify(value, (_, part: unknown) => (typeof part === 'bigint' ? `${part}` : part));
}

/** Turns a missing or infinite value into 0, since a scale cannot place it. */
export function asFinite(value: unknown): number {
  return Number.isFinite(Number(value)) ? Number(value) : 0;
}

export function checkPositions(call: string, { x, y }: { x?: string; y?: string }): void {
  if ((x === undefined) !== (y === undefined)) {
    throw new KindlingError(`${call} needs both x and y to place the vertices. Give both, or neither.`);
  }
}
