// Parquet with Spark's types and columns. The values are those of Kindling's own reader.
import type { Job } from '../../../engine/core/driver/job.ts';
import {
  arrayOf,
  BYTE,
  FLOAT,
  INT,
  isNumeric,
  mapOf,
  sameType,
  SHORT,
} from '../../../engine/data/columns/data-types.ts';
import type { DataType, Field, Schema, Table } from '../../../engine/data/columns/types.ts';
import { widerType } from '../../../engine/sql/casts/coercion.ts';
import type { Zoned } from '../../../engine/sql/values/session-zone.ts';
import { arrangeTable, type ColumnOrigin } from '../folders/arrange.ts';
import { isSameName } from '../folders/key-columns.ts';
import { excerpt } from '../input/errors.ts';
import type { Input } from '../input/open.ts';
import { childrenOf, type ColumnNode } from '../parquet/footer/schema.ts';
import { findField, type MergedColumn } from '../parquet/merge-parts.ts';
import { parquetColumns, readParquet } from '../parquet/read-parquet.ts';

const MAX_NAMES_LISTED = 5;

function numberType(node: ColumnNode, wide: DataType): DataType {
  if (node.kind !== 'leaf') return wide;
  const { physical, meaning } = node;
  if (physical === 'FLOAT') return FLOAT;
  if (physical !== 'INT32' || wide.kind !== 'long' || (meaning.kind !== 'integer' && meaning.kind !== 'unsigned'))
    return wide;
  const bits = (meaning.bits ?? 32) * (meaning.kind === 'unsigned' ? 2 : 1);
  return bits === 8 ? BYTE : bits === 16 ? SHORT : bits === 32 ? INT : wide;
}

/** Kindling reads numbers as `bigint` and `double`. Spark keeps the width that the files have, and both are stored alike. */
function narrowed(wide: DataType, nodes: ColumnNode[]): DataType {
  const inner = (type: DataType, pick: (node: ColumnNode) => ColumnNode | undefined): DataType =>
    narrowed(
      type,
      nodes.flatMap((node) => pick(node) ?? []),
    );
  const entry = (node: ColumnNode): ColumnNode[] => (node.kind === 'map' ? childrenOf(node.element) : []);
  const member = (node: ColumnNode, name: string): ColumnNode | undefined =>
    'fields' in node ? node.fields.find((field) => isSameName(field.name, name))?.node : undefined;
  if (wide.kind === 'array') return arrayOf(inner(wide.element, (node) => childrenOf(node)[0]));
  if (wide.kind === 'map')
    return mapOf(
      inner(wide.key, (node) => entry(node)[0]),
      inner(wide.value, (node) => entry(node)[1]),
    );
  if (wide.kind === 'struct')
    return {
      kind: 'struct',
      fields: wide.fields.map(({ name, type }) => ({ name, type: inner(type, (node) => member(node, name)) })),
    };
  if (!isNumeric(wide) || wide.kind === 'decimal' || nodes.length === 0) return wide;
  return nodes.map((node) => numberType(node, wide)).reduce((a, b) => widerType(a, b)!);
}

function nodesOf({ inParts }: MergedColumn): ColumnNode[] {
  return inParts.flatMap((column) => column?.node ?? []);
}

function sparkField(column: MergedColumn): Field {
  return { name: column.name, type: narrowed(column.type, nodesOf(column)) };
}

/** Unless schemas are merged, Spark takes the columns of the file whose name comes first. */
function chooseColumns(job: Job, { name, parts }: Input, stored: MergedColumn[], merges: boolean): Schema {
  const byName = [...parts.keys()].sort((a, b) => (parts[a].name < parts[b].name ? -1 : 1));
  const columnsOf = (part: number): MergedColumn[] =>
    stored
      .filter(({ inParts }) => inParts[part]?.node)
      .sort((a, b) => a.inParts[part]!.position! - b.inParts[part]!.position!);
  const chosen = new Set(byName.slice(0, merges ? undefined : 1).flatMap(columnsOf));
  const others = stored.filter((column) => !chosen.has(column)).slice(0, MAX_NAMES_LISTED);
  if (others.length > 0) {
    const listed = others.map((column) => excerpt(column.name)).join(', ');
    job.notifyOnce(
      `${name}: as in Spark, the columns are those of its first file, which leaves out ${listed}. Pass mergeSchema=True.`,
    );
  }
  return Array.from(chosen, sparkField);
}

export async function readSparkParquet(
  job: Job,
  input: Input,
  { schema, merges, timeZone }: Zoned & { schema: Schema | undefined; merges: boolean },
): Promise<{ table: Table; partOfSplit: number[] }> {
  const all = await parquetColumns(job, input);
  // Spark does not see an index of pandas that only the footer has.
  const stored = all.filter((column) => nodesOf(column).length > 0);
  const wanted = schema ?? chooseColumns(job, input, stored, merges);
  const sources = wanted.map(({ name }) => findField(stored, name) as MergedColumn | undefined);
  // A type that only names the stored width needs no conversion.
  const fields = wanted.flatMap(({ type }, i) => {
    const source = sources[i];
    return source ? { name: source.name, type: sameType(type, sparkField(source).type) ? source.type : type } : [];
  });
  const isAsStored = !schema && sources.length === all.length && sources.every((source, i) => source === all[i]);
  const rows = await readParquet(job, input, 'table', {
    timeZone,
    schema: isAsStored ? undefined : { fields, isComplete: true },
  });
  const [{ table }, partOfSplit] = [rows, rows.partOfSplit!];
  const absent = wanted.find((_, i) => !sources[i]);
  if (!absent) return { table: { schema: wanted, partitions: table.partitions }, partOfSplit };

  job.notifyOnce(`${input.name}: it has no column ${excerpt(absent.name)}, so that is null.`);
  let next = 0;
  const origins = sources.map((source): ColumnOrigin => (source ? { column: next++ } : { value: null }));
  const arrangements = partOfSplit.map((_, partition) => ({ table, partition, origins }));
  return { table: arrangeTable(job, `Match the columns of ${input.name}`, wanted, arrangements), partOfSplit };
}
