import { clip } from '../../core/common/format.ts';
import type { Side } from './state.ts';

const LONGEST_TEXT = 120;
const DEEPEST_VALUE = 3;
const MAX_PARTS = 20;
/** An edge may send any number. The run's own figures count them all. */
export const MAX_TRACED_MESSAGES = 2000;

export interface ReceivedMessage {
  to: number;
  text: string;
}

export interface SentMessage extends ReceivedMessage {
  from: number;
  /** It went against its edge's direction. */
  isToSource: boolean;
}

function numberText(value: number): string {
  if (Math.abs(value) === Infinity) return value > 0 ? '∞' : '-∞';
  return String(Math.abs(value) >= 1000 ? Math.round(value * 10) / 10 : Number(value.toPrecision(4)));
}

function textOf(value: unknown, depth: number): string {
  if (typeof value === 'number') return numberText(value);
  if (typeof value !== 'object' || value === null) return String(value);
  if (value instanceof Date) return value.toJSON() ?? String(value);
  if (depth === DEEPEST_VALUE) return '…';
  const isList = Symbol.iterator in value && !(value instanceof Map);
  const parts: string[] = [];
  for (const part of Symbol.iterator in value ? (value as Iterable<unknown>) : Object.entries(value)) {
    const text = (isList ? [part] : (part as unknown[])).map((inner) => textOf(inner, depth + 1)).join(': ');
    if (parts.push(parts.length < MAX_PARTS ? text : '…') > MAX_PARTS) break;
  }
  return isList ? `[${parts.join(', ')}]` : `{${parts.join(', ')}}`;
}

/** A value, short enough to stand beside a vertex. */
export function briefly(value: unknown): string {
  return clip(textOf(value, 0), LONGEST_TEXT);
}

/** What the loops of a traced run tell. A message becomes text at once, since a merge may change it in place. */
export class Tracer {
  readonly outgoing: SentMessage[] = [];
  readonly incoming: ReceivedMessage[] = [];
  private arc = [0, 0];

  visit(source: number, target: number): void {
    this.arc = [source, target];
  }

  sent(toSide: Side, message: unknown): void {
    const isToSource = toSide === 'sources';
    const [from, to] = isToSource ? this.arc.toReversed() : this.arc;
    if (this.outgoing.length < MAX_TRACED_MESSAGES)
      this.outgoing.push({ from, to, isToSource, text: briefly(message) });
  }

  received(vertex: number, message: unknown): void {
    this.incoming.push({ to: vertex, text: briefly(message) });
  }
}
