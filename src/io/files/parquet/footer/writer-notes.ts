// Arrow and pandas note in the footer what Parquet's own types cannot say. A note that cannot be read is ignored.
import { base64 } from '@scure/base';
import type { FileMetaData } from 'hyparquet';
import * as v from 'valibot';
import { ArrowField } from './arrow-schema.ts';
import { childrenOf, leavesOf, UNNAMED_INDEX, type ColumnNode, type NamedNode, type RangeIndex } from './schema.ts';

const SAFE_INTEGER = v.pipe(v.number(), v.safeInteger());
const RANGE_INDEX = v.object({
  kind: v.literal('range'),
  name: v.nullable(v.union([v.string(), v.number()])),
  start: SAFE_INTEGER,
  stop: SAFE_INTEGER,
  step: SAFE_INTEGER,
});
const PANDAS_NOTE = v.object({
  index_columns: v.array(v.unknown()),
  columns: v.array(v.object({ field_name: v.optional(v.unknown()), numpy_type: v.optional(v.unknown()) })),
});

const TIMEDELTA_DIGITS = new Map(['s', 'ms', 'us', 'ns'].map((unit, i) => [`timedelta64[${unit}]`, 3 * i]));

function noteOf(metadata: FileMetaData, name: string): string | undefined {
  return metadata.key_value_metadata?.find(({ key }) => key === name)?.value;
}

function orIgnored<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function pandasNote(metadata: FileMetaData): v.InferOutput<typeof PANDAS_NOTE> | undefined {
  return orIgnored(() => v.parse(PANDAS_NOTE, JSON.parse(noteOf(metadata, 'pandas') ?? 'null')));
}

function applyArrowFields(nodes: ColumnNode[], parent: ArrowField): void {
  if (parent.childCount !== nodes.length) return;
  nodes.forEach((node, i) => {
    if (node.kind === 'leaf') node.meaning = parent.child(i).refine(node.meaning);
    else applyArrowFields(childrenOf(node), parent.child(i));
  });
}

/** Marks the durations and the binary among a file's leaves. */
export function applyWriterNotes(columns: NamedNode[], metadata: FileMetaData): void {
  const nodes = columns.map(({ node }) => node);
  const arrow = noteOf(metadata, 'ARROW:schema');
  if (arrow) orIgnored(() => applyArrowFields(nodes, ArrowField.rootOf(base64.decode(arrow))));
  // DuckDB marks all its text as such.
  if (metadata.created_by?.startsWith('DuckDB'))
    for (const leaf of nodes.flatMap(leavesOf)) if (leaf.meaning.kind === 'bytes') leaf.meaning = { kind: 'binary' };

  const numpyTypes = new Map(pandasNote(metadata)?.columns.map((column) => [column.field_name, column.numpy_type]));
  for (const { name, node } of columns) {
    const digits = TIMEDELTA_DIGITS.get(numpyTypes.get(name) as string);
    if (digits === undefined || node.kind !== 'leaf') continue;
    // fastparquet stores a timedelta as a time of day, in a unit of its own.
    if (node.meaning.kind === 'time') node.meaning = { ...node.meaning, kind: 'duration' };
    else if (node.meaning.kind === 'integer') node.meaning = { kind: 'duration', digits };
  }
}

/** As in pyarrow, a range of another length than the file is ignored: it was that of a larger table. */
export function rangeIndexOf(metadata: FileMetaData): RangeIndex | undefined {
  const [index] = pandasNote(metadata)?.index_columns ?? [];
  if (!v.is(RANGE_INDEX, index)) return undefined;
  const { name, start, stop, step } = index;
  if (Math.max(0, Math.ceil((stop - start) / step)) !== Number(metadata.num_rows)) return undefined;
  return { name: String(name ?? UNNAMED_INDEX), start, step };
}
