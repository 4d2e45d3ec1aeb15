import { fingerprint } from '../../../engine/core/common/fingerprint.ts';
import type { Block } from '../../../engine/core/driver/dataset.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { sumOf } from '../../../engine/data/columns/concat.ts';
import { mergeEvidence, type Evidence } from '../fields/evidence.ts';
import { chooseType, columnType, type FieldType } from '../fields/field-type.ts';
import { cachedMetadata } from '../input/cached-metadata.ts';
import { fileError } from '../input/errors.ts';
import type { Input, Part } from '../input/open.ts';
import { splitRanges, MIN_SPLITS, type Range } from '../input/splits.ts';
import { locateFaults, reportFaults, type LocatedFaults } from '../rows/bad-rows.ts';
import type { ParsedRows } from '../rows/roles.ts';
import { reviewTypes } from './check-types.ts';
import { guessLayout, type Layout } from './layout.ts';
import { parseSplit, type ParsedSplit, type SplitReport } from './parse-split.ts';
import type { LayoutRequest } from './table-start.ts';

export interface DelimitedRows extends ParsedRows {
  layout: Layout;
  fieldTypes: FieldType[];
  hasQuotedBreaks: boolean;
}

interface Split extends Range {
  part: Part;
  /** Set only for a part's first split. */
  startLine?: number;
  parsed?: { block: Block<ParsedSplit>; report: SplitReport; typesKey: string };
}

function layoutsOf(job: Job, name: string, parts: Part[], shared: LayoutRequest): Promise<Layout[]> {
  const partitions = parts.map((part) => part.source);
  return cachedMetadata(job, job.dataset({ name: `Inspect ${name}`, task: guessLayout, shared, partitions }), 'layout');
}

export async function layoutOf(job: Job, { name, parts }: Input, request: LayoutRequest): Promise<Layout> {
  return (await layoutsOf(job, name, [parts[0]], request))[0];
}

/** The later files of a folder are read as the first is, but each has its own header. */
async function findBodies(job: Job, input: Input, request: LayoutRequest, layout: Layout): Promise<Layout['body'][]> {
  const later = input.parts.slice(1);
  if (later.length === 0) return [layout.body];
  const settings = { ...request.settings, sep: layout.dialect.separator, header: layout.hasHeader };
  const layouts = await layoutsOf(job, input.name, later, { ...request, settings });
  const odd = layouts.findIndex(({ names }) => layout.hasHeader && fingerprint(names) !== fingerprint(layout.names));
  if (odd >= 0)
    throw fileError(later[odd].name, `its header differs from that of ${input.parts[0].name}. Read them one by one.`);
  return [layout, ...layouts].map(({ body }) => body);
}

function planSplits({ parts }: Input, bodies: Layout['body'][], minSplits: number): Split[] {
  return parts.flatMap((part, i) =>
    splitRanges(bodies[i].start, part.size, Math.ceil(minSplits / parts.length)).map((range, split) => ({
      ...range,
      part,
      startLine: split === 0 ? bodies[i].line : undefined,
    })),
  );
}

/**
 * Moves each split that did not start where the previous one ended, as happens after a quoted line break. Returns
 * whether none had to move.
 */
function realign(splits: Split[]): boolean {
  let expected: number | undefined;
  let isAligned = true;
  for (const split of splits) {
    const { start, next, faults } = split.parsed!.report;
    const isMisplaced = split.startLine === undefined && expected !== undefined && start !== expected;
    if (isMisplaced) {
      Object.assign(split, { from: expected, to: Math.max(split.to, expected!), parsed: undefined });
      isAligned = false;
    }
    // The next split's start is unknown if this one failed, or ended before its corrected start.
    expected = faults.fatal || (isMisplaced && next < split.from) ? undefined : next;
  }
  return isAligned;
}

function faultsOf(splits: Split[]): LocatedFaults[] {
  return locateFaults(
    splits.map(({ part, startLine, parsed }) => ({ name: part.name, startLine, faults: parsed!.report.faults })),
  );
}

function totalEvidence(layout: Layout, splits: Split[]): Evidence[] {
  const places = faultsOf(splits);
  return layout.columns.map((column, i) =>
    splits.reduce(
      (total, { parsed }, split) => mergeEvidence(total, parsed!.report.evidence[i], places[split].firstLine),
      column.evidence,
    ),
  );
}

function chooseTypes({ columns, conventions }: Layout, evidence: Evidence[]): FieldType[] {
  return columns.map((column, i) => chooseType(column, evidence[i], evidence, conventions));
}

/**
 * Parses all splits in parallel, on two assumptions: that each starts on a record, and that the types of the first rows
 * hold. A split for which either proves wrong is parsed again, so the rows never depend on the split boundaries.
 */
export async function readDelimited(
  job: Job,
  input: Input,
  request: LayoutRequest,
  minSplits = MIN_SPLITS,
): Promise<DelimitedRows> {
  const layout = await layoutOf(job, input, request);
  const { names, conventions, columns, dialect } = layout;
  const splits = planSplits(input, await findBodies(job, input, request, layout), minSplits);
  const isPermissive = request.settings.mode === 'permissive';
  // Among numbered edges or ratings, `#1 2` can only be a row that was commented out.
  const isNumbered = request.purpose !== 'table' && columns.some(({ field, seemsTyped }) => field === 0 && seemsTyped);
  const areCommentsGuessed = request.settings.comment === undefined && !isNumbered;
  let evidence = columns.map((column) => column.evidence);
  let types = chooseTypes(layout, evidence);
  for (let pending = splits; pending.length > 0;) {
    const dataset = job.dataset({
      name: `Parse ${input.name}`,
      task: parseSplit,
      shared: { names, conventions, columns, dialect, types, isPermissive, areCommentsGuessed },
      partitions: pending.map(({ part, from, to }) => ({ source: part.source, from, to })),
      weights: pending.map(({ from, to }) => to - from + 1),
      retention: 'kept',
    });
    const fresh = await cachedMetadata(job, dataset, 'report');
    const parsedAs = fingerprint(types);
    pending.forEach((split, i) => (split.parsed = { block: dataset.blocks[i], report: fresh[i], typesKey: parsedAs }));
    if (realign(splits)) {
      const found = totalEvidence(layout, splits);
      // Evidence only accumulates, so this loop ends.
      evidence = evidence.map((known, i) => mergeEvidence(known, found[i], 0));
      types = chooseTypes(layout, evidence);
    }
    const typesKey = fingerprint(types);
    pending = splits.filter(({ parsed }) => parsed?.typesKey !== typesKey);
  }
  const reports = splits.map(({ parsed }) => parsed!.report);
  for (const warning of layout.warnings) job.notify(`${input.name}: ${warning}`);
  const badRows = reportFaults(job, input.name, faultsOf(splits), request.settings.mode);
  reviewTypes(job, input.name, layout, evidence, types);
  const lastFilled = reports.findLast((report) => report.rows > 0);
  if (request.purpose === 'table' && lastFilled?.endsWithTotals) {
    job.notify(
      `${input.name}: the last row looks like totals, and was read as data. Filter it out, or remove it from the file.`,
    );
  }
  const schema = columns.map((column, i) => ({ name: column.name, type: columnType(column, types[i].kind) }));
  const rows = sumOf(reports.map((report) => report.rows));
  return {
    table: { schema, partitions: splits.map(({ parsed }) => parsed!.block) },
    rows,
    badRows,
    names,
    assignments: columns,
    layout,
    fieldTypes: types,
    hasQuotedBreaks: reports.some((report) => report.hasQuotedBreaks),
  };
}
