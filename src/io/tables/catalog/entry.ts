import * as v from 'valibot';
import { elementType, MAX_PRECISION } from '../../../engine/data/columns/data-types.ts';
import type { DataType } from '../../../engine/data/columns/types.ts';
import { shardCount, POLICY_NAMES, type Policy } from '../coding/policies.ts';
import type { NodeAddress } from '../nodes/storage-host.ts';
import { checkFormat, FIRST_FORMAT_VERSION, FORMAT_VERSION, SHARD_FILE } from './file-names.ts';

// These shapes define the stored format, which calls a shard a "piece". They also validate what a cell or a backup
// hands the page.

const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const checksum = v.pipe(v.string(), v.regex(/^[0-9a-f]{16}$/));
const digits = v.pipe(count, v.maxValue(MAX_PRECISION));
const yearMonthField = v.picklist(['year', 'month']);
const dayTimeField = v.picklist(['day', 'hour', 'minute', 'second']);
const field = v.object({ name: v.string(), type: v.lazy(() => dataType) });
const dataType: v.GenericSchema<DataType> = v.variant('kind', [
  v.object({ kind: v.picklist(['null', 'boolean', 'string', 'binary', 'object']) }),
  v.object({ kind: v.picklist(['byte', 'short', 'int', 'long', 'float', 'double']) }),
  v.object({ kind: v.literal('decimal'), precision: digits, scale: digits }),
  v.object({ kind: v.picklist(['date', 'timestamp', 'timestamp_ntz', 'calendar_interval']) }),
  v.object({ kind: v.literal('year_month_interval'), start: yearMonthField, end: yearMonthField }),
  v.object({ kind: v.literal('day_time_interval'), start: dayTimeField, end: dayTimeField }),
  v.object({ kind: v.literal('array'), element: v.lazy(() => dataType) }),
  v.object({ kind: v.literal('struct'), fields: v.array(field) }),
  v.object({ kind: v.literal('map'), key: v.lazy(() => dataType), value: v.lazy(() => dataType) }),
]);

/** `node` is the node it was written to, for messages only. A shard is found by its file name, on any node. */
const shard = v.object({ file: v.pipe(v.string(), v.regex(SHARD_FILE)), checksum, node: v.string() });
const blockShape = v.object({
  bytes: count,
  checksum,
  policy: v.picklist(POLICY_NAMES),
  pieces: v.array(shard),
});
const block = v.pipe(
  blockShape,
  v.check(({ policy, pieces }) => pieces.length === shardCount(policy)),
);
const segmentShape = v.object({ partitions: count, rows: count, blocks: v.array(block) });
const tableShape = v.object({ name: v.string(), schema: v.array(field), segments: v.array(segmentShape) });

export const unitShape = v.object({
  name: v.string(),
  /** `table`, or another kind that is made of tables, such as `model`. */
  kind: v.string(),
  /** Changes with the contents, and not when they are encoded or repaired. */
  version: v.string(),
  savedAt: count,
  /** When the unit was last saved, encoded or replicated. */
  settledAt: count,
  /** JSON. */
  description: v.string(),
  tables: v.array(tableShape),
});

const entryShape = v.object({
  format: v.picklist([FIRST_FORMAT_VERSION, FORMAT_VERSION]),
  file: v.string(),
  unit: unitShape,
});

/** What is saved, replaced and dropped atomically: a few named tables and a description. */
export type Unit = v.InferOutput<typeof unitShape>;
export type StoredTable = Unit['tables'][number];
/** Adjacent partitions as one run of bytes, which is cut into blocks. */
export type Segment = StoredTable['segments'][number];

/** A replica, or a data or parity shard. `at` is not stored: it is the node on which the snapshot found the file. */
export type Shard = v.InferOutput<typeof shard> & { at?: NodeAddress };
export type StoredBlock = Omit<Segment['blocks'][number], 'pieces'> & { pieces: Shard[] };

export function segmentsOf<S>(unit: { tables: { segments: S[] }[] }): S[] {
  return unit.tables.flatMap((table) => table.segments);
}

export function blocksOf(unit: Unit): StoredBlock[] {
  return segmentsOf(unit).flatMap(({ blocks }) => blocks);
}

/** `change` gets each block with its position in `blocksOf`. */
export function mapBlocks(unit: Unit, change: (block: StoredBlock, index: number) => StoredBlock): Unit {
  let index = 0;
  const changeSegment = (old: Segment): Segment => ({
    ...old,
    blocks: old.blocks.map((each) => change(each, index++)),
  });
  return { ...unit, tables: unit.tables.map((table) => ({ ...table, segments: table.segments.map(changeSegment) })) };
}

/** The costliest policy among the unit's blocks. They differ only after an append to an encoded table. */
export function policyOf(unit: Unit): Policy {
  const blocks = blocksOf(unit);
  return POLICY_NAMES.find((policy) => blocks.some((each) => each.policy === policy)) ?? 'replicated';
}

export function titleOf({ kind, name }: Pick<Unit, 'kind' | 'name'>): string {
  return `${kind} "${name}"`;
}

const FIRST_SCALAR_KINDS = new Set(['null', 'boolean', 'long', 'double', 'string', 'date', 'timestamp', 'object']);

function isInFirstFormat(type: DataType): boolean {
  if (type.kind === 'array' || type.kind === 'map') return isInFirstFormat(elementType(type));
  return type.kind === 'struct'
    ? type.fields.every((part) => isInFirstFormat(part.type))
    : FIRST_SCALAR_KINDS.has(type.kind);
}

/** The oldest version of the stored format that holds the unit. */
function formatOf({ tables }: Unit): number {
  return tables.every(({ schema }) => schema.every(({ type }) => isInFirstFormat(type)))
    ? FIRST_FORMAT_VERSION
    : FORMAT_VERSION;
}

function piped(bytes: BlobPart, transform: CompressionStream | DecompressionStream): Response {
  return new Response(new Blob([bytes]).stream().pipeThrough(transform));
}

/** Every node holds a copy, so entries are gzipped. That also gives each copy a checksum. */
export async function packEntry(file: string, unit: Unit): Promise<Uint8Array<ArrayBuffer>> {
  const text = JSON.stringify(v.parse(entryShape, { format: formatOf(unit), file, unit }));
  return new Uint8Array(await piped(text, new CompressionStream('gzip')).arrayBuffer());
}

/** Undefined if the copy is damaged, or was written under another file name. */
export async function unpackEntry(file: string, bytes: Uint8Array<ArrayBuffer>): Promise<Unit | undefined> {
  const entry = await piped(bytes, new DecompressionStream('gzip'))
    .json()
    .catch(() => undefined);
  checkFormat('This table was', entry?.format);
  const { success, output } = v.safeParse(entryShape, entry);
  return success && output.file === file ? output.unit : undefined;
}

const portableBlock = v.pick(blockShape, ['bytes', 'checksum']);
const portableSegment = v.object({ ...segmentShape.entries, blocks: v.array(portableBlock) });
const portableTable = v.object({ ...tableShape.entries, segments: v.array(portableSegment) });

export const portableShape = v.object({
  ...v.pick(unitShape, ['name', 'kind', 'description']).entries,
  tables: v.array(portableTable),
});

/** A unit's entry without anything about where or when it was stored. Equal contents give equal JSON. */
export type PortableUnit = v.InferOutput<typeof portableShape>;

export function toPortable(unit: PortableUnit): PortableUnit {
  return v.parse(portableShape, unit);
}
