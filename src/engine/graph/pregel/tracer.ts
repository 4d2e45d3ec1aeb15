import { clip } from '../../core/common/format.ts';
import type { Side } from './program.ts';

const MAX_TEXT_LENGTH = 120;
const MAX_VALUE_DEPTH = 3;
const MAX_ELEMENTS = 20;
/** An edge can send any number of messages, so the trace is capped. The run's metrics still count them all. */
export const MAX_TRACED_MESSAGES = 2000;

export interface ReceivedMessage {
  to: number;
  text: string;
}

export interface SentMessage extends ReceivedMessage {
  from: number;
  /** Whether the message went from the edge's target to its source. */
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
  if (depth === MAX_VALUE_DEPTH) return '…';
  const isList = Symbol.iterator in value && !(value instanceof Map);
  const parts: string[] = [];
  for (const part of Symbol.iterator in value ? (value as Iterable<unknown>) : Object.entries(value)) {
    const text = (isList ? [part] : (part as unknown[])).map((inner) => textOf(inner, depth + 1)).join(': ');
    if (parts.push(parts.length < MAX_ELEMENTS ? text : '…') > MAX_ELEMENTS) break;
  }
  return isList ? `[${parts.join(', ')}]` : `{${parts.join(', ')}}`;
}

/** Formats a value briefly enough to label a vertex. */
export function formatValue(value: unknown): string {
  return clip(textOf(value, 0), MAX_TEXT_LENGTH);
}

/** Records a traced run's messages. Each is formatted at once, since a merge may later mutate it. */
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
      this.outgoing.push({ from, to, isToSource, text: formatValue(message) });
  }

  received(vertex: number, message: unknown): void {
    this.incoming.push({ to: vertex, text: formatValue(message) });
  }
}
