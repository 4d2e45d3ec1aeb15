import { fingerprint } from '../../../engine/core/common/fingerprint.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { sumOf } from '../../../engine/data/columns/concat.ts';
import { defaultPartitionCount } from '../../../engine/data/columns/partitioning.ts';
import type { Evidence } from '../fields/evidence.ts';
import { columnType, type FieldType } from '../fields/field-type.ts';
import { cachedMetadata } from '../input/cached-metadata.ts';
import { fileError } from '../input/errors.ts';
import type { Input, Part } from '../input/open.ts';
import type { ParsedRows } from '../rows/roles.ts';
import { scanFile } from '../scan/scan.ts';
import { planSplits } from '../scan/split-reader.ts';
import { guessLayout, type Layout } from './layout.ts';
import { delimitedReader } from './split-reader.ts';
import type { LayoutRequest } from './table-start.ts';

export interface DelimitedRows extends ParsedRows {
  layout: Layout;
  fieldTypes: FieldType[];
  /** For each column, that of the rows which have been read by now. */
  evidence: () => Evidence[];
  /** Absent while some of a large file is unread. */
  hasQuotedBreaks?: boolean;
}

/** Among more files than this, looking closely at each would hold up the first rows. */
const MAX_PARTS_IN_DETAIL = 16;

export function layoutsOf(job: Job, name: string, parts: Part[], request: LayoutRequest): Promise<Layout[]> {
  const isBrief = parts.length > MAX_PARTS_IN_DETAIL;
  const shared = { ...request, isBrief, settings: { ...request.settings, scan: undefined } };
  const partitions = parts.map((part) => part.source);
  return cachedMetadata(job, job.dataset({ name: `Inspect ${name}`, task: guessLayout, shared, partitions }), 'layout');
}

export async function layoutOf(job: Job, { name, parts }: Input, request: LayoutRequest): Promise<Layout> {
  return (await layoutsOf(job, name, [parts[0]], request))[0];
}

/** The layouts of further files, with a header if `layout` has one, and with the same positions in the same roles. */
export function layoutsLike(
  job: Job,
  { name, parts }: Input,
  request: LayoutRequest,
  layout: Layout,
): Promise<Layout[]> {
  const roles = layout.columns.flatMap(({ role, field }) => (role ? [[role, field] as const] : []));
  const settings = {
    rating: false as const,
    ...request.settings,
    ...Object.fromEntries(roles),
    header: layout.hasHeader,
  };
  return layoutsOf(job, name, parts, { ...request, settings });
}

/** The later files of a folder are read as the first is, but each has its own header. */
export function laterLayouts(job: Job, input: Input, request: LayoutRequest, layout: Layout): Promise<Layout[]> {
  const settings = { ...request.settings, sep: layout.dialect.separator };
  return layoutsLike(job, { ...input, parts: input.parts.slice(1) }, { ...request, settings }, layout);
}

async function findBodies(job: Job, input: Input, request: LayoutRequest, layout: Layout): Promise<Layout['body'][]> {
  const later = input.parts.slice(1);
  if (later.length === 0) return [layout.body];
  const layouts = await laterLayouts(job, input, request, layout);
  const odd = layouts.findIndex(({ names }) => layout.hasHeader && fingerprint(names) !== fingerprint(layout.names));
  if (odd >= 0)
    throw fileError(later[odd].name, `its header differs from that of ${input.parts[0].name}. Read them one by one.`);
  return [layout, ...layouts].map(({ body }) => body);
}

const EDGE_BYTES_PER_SPLIT = 2 ** 21;
const MAX_FINE_SPLITS = 16;

/**
 * Each split of an edge list goes through several stages, so even a small one is cut finely enough for many cores. Not so
 * with text ids, which every split that has them must look up anew.
 */
function minSplitsFor({ parts }: Input, { purpose }: LayoutRequest, { columns }: Layout): number | undefined {
  if (purpose !== 'edges' || columns.some(({ isRequired, holds }) => isRequired && holds === 'other')) return undefined;
  return Math.min(MAX_FINE_SPLITS, defaultPartitionCount(sumOf(parts.map(({ size }) => size)), EDGE_BYTES_PER_SPLIT));
}

export async function readDelimited(
  job: Job,
  input: Input,
  request: LayoutRequest,
  minSplits?: number,
): Promise<DelimitedRows> {
  const layout = await layoutOf(job, input, request);
  const { names, columns } = layout;
  const bodies = await findBodies(job, input, request, layout);
  const splits = planSplits(input, request.settings, bodies, minSplits ?? minSplitsFor(input, request, layout));
  for (const warning of layout.warnings) job.notify(`${input.name}: ${warning}`);
  const { types, evidence, tableOf, whole, expectedRows } = await scanFile(
    job,
    delimitedReader(input, request, layout, splits),
  );
  return {
    table: tableOf(columns.map((column, i) => ({ name: column.name, type: columnType(column, types[i].kind) }))),
    rows: whole?.rows,
    badRows: whole?.badRows,
    expectedRows,
    names,
    assignments: columns,
    partOfSplit: splits.map(({ part }) => part),
    layout,
    fieldTypes: types,
    evidence,
    hasQuotedBreaks: whole?.facts.some((facts) => facts.hasQuotedBreaks),
  };
}
