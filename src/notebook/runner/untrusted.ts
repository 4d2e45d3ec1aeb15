import * as v from 'valibot';
import type { Output } from '../../api/outputs/output.ts';
import { PLOT_FUNCTIONS } from '../../api/plot/names.ts';
import type { Access, RunResult } from '../kernel/protocol.ts';
import { GRAPH_FIELDS_BY_KIND } from './untrusted-graphs.ts';

// A cell can take over its kernel, so nothing that a kernel sends is believed until it has the right shape.

const text = v.string();
const texts = v.array(text);
const count = v.pipe(v.number(), v.minValue(0));

/** Bounds the work of looking through a plot, and refuses one that holds itself. */
const DEEPEST_PLOT = 64;

function callsOnlyPlot(value: unknown, depth = 0, sound = new Set<unknown>()): boolean {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value) || sound.has(value)) return true;
  if (depth > DEEPEST_PLOT) return false;
  if ('$plotCall' in value) {
    const { $plotCall, args } = value as Record<string, unknown>;
    if (!PLOT_FUNCTIONS.has($plotCall as string) || !Array.isArray(args)) return false;
  }
  const isSound = Object.values(value).every((part) => callsOnlyPlot(part, depth + 1, sound));
  sound.add(value);
  return isSound;
}

const errorDetails = v.object({
  site: v.optional(v.object({ cell: text, line: count })),
  column: v.optional(count),
  file: v.optional(v.object({ name: text, line: v.optional(count) })),
});

export const errorData = v.object({ name: text, message: text, stack: v.optional(text), details: errorDetails });

const control = v.variant('type', [
  v.object({ type: v.literal('slider'), value: v.number(), min: v.number(), max: v.number(), step: v.number() }),
  v.object({ type: v.literal('select'), value: text, options: texts }),
  v.object({ type: v.literal('text'), value: text }),
  v.object({ type: v.literal('toggle'), value: v.boolean() }),
  v.object({
    type: v.literal('ratings'),
    value: v.array(v.tuple([text, count])),
    items: v.array(v.object({ id: text, label: text })),
  }),
]);

const FIELDS_BY_KIND: Record<Output['kind'], v.ObjectEntries> = {
  ...GRAPH_FIELDS_BY_KIND,
  log: { level: v.picklist(['log', 'warn', 'error']), text },
  value: { text },
  notice: { text },
  sample: { fraction: v.pipe(count, v.maxValue(1)), source: v.optional(text) },
  check: { name: text, passed: v.boolean(), message: v.optional(text) },
  error: { error: errorData },
  input: { key: text, label: text, control },
  summary: {
    title: text,
    facts: v.array(v.object({ name: text, value: text })),
    curve: v.optional(v.object({ name: text, values: v.array(v.union([v.number(), v.nan()])) })),
  },
  plan: {
    text,
    sections: v.array(
      v.object({
        title: text,
        steps: v.array(v.object({ name: text, detail: text, depth: count, movesData: v.optional(v.boolean()) })),
      }),
    ),
  },
  table: {
    columns: v.array(v.object({ name: text, type: text })),
    rows: v.array(v.array(v.unknown())),
    totalRows: count,
  },
  plot: {
    call: v.pipe(
      v.looseObject({ $plotCall: v.literal('plot') }),
      v.check((call) => callsOnlyPlot(call)),
    ),
  },
};

const live = v.optional(v.object({ key: text, isFinal: v.boolean() }));

const output = v.variant(
  'kind',
  Object.entries(FIELDS_BY_KIND).map(([kind, fields]) =>
    v.object({ ...fields, kind: v.literal(kind), handle: v.optional(text), live }),
  ),
);
const access = v.object({ reads: texts, writes: texts });
const runResult = v.object({ ...access.entries, status: v.picklist(['done', 'failed', 'stopped']) });

/** The output, or in place of a malformed one an error that says so. */
export function checkedOutput(sent: unknown): Output {
  const result = v.safeParse(output, sent, { abortEarly: true });
  if (result.success) return sent as Output;
  const message = `An output cannot be shown, because its ${v.getDotPath(result.issues[0]) ?? 'form'} is not valid.`;
  return { kind: 'error', error: { name: 'Error', message, details: {} } };
}

export function checkedOutline(sent: unknown): Access {
  return v.is(access, sent) ? sent : { reads: [], writes: [] };
}

export function checkedRunResult(sent: unknown): RunResult {
  return v.is(runResult, sent) ? sent : { status: 'failed', reads: [], writes: [] };
}
