import { fingerprint } from '../../../engine/core/common/fingerprint.ts';
import { typeName } from '../../../engine/data/columns/data-types.ts';
import { mergeEvidence, type Evidence } from '../fields/evidence.ts';
import { chooseType, columnType, type FieldType } from '../fields/field-type.ts';
import type { Input } from '../input/open.ts';
import type { Split, SplitReader } from '../scan/split-reader.ts';
import { reviewTypes } from './check-types.ts';
import type { Layout } from './layout.ts';
import { parseSplit, type ColumnFindings, type SplitFacts } from './parse-split.ts';
import type { ParseOptions } from './split-parser.ts';
import type { LayoutRequest } from './table-start.ts';

function readingOf({ decimal, dateOrder }: FieldType): string | undefined {
  if (decimal) return `with a decimal ${decimal === '.' ? 'point' : 'comma'}`;
  return dateOrder && `with the ${{ d: 'day', m: 'month', y: 'year' }[dateOrder[0]]} first`;
}

/** How the splits of delimited text are parsed, and what their values say about its types. */
export function delimitedReader(
  input: Input,
  { settings, purpose }: LayoutRequest,
  layout: Layout,
  splits: Split[],
): SplitReader<Evidence[], FieldType[], ColumnFindings[], SplitFacts, ParseOptions> {
  const { names, typedFields, hasNeededQuotes, conventions, columns, dialect } = layout;
  const all = [...columns.keys()];
  const isPermissive = settings.mode === 'permissive';
  // Among numbered edges or ratings, `#1 2` can only be a row that was commented out.
  const isNumbered = purpose !== 'table' && columns.some(({ field, holds }) => field === 0 && holds !== 'other');
  const areCommentsGuessed = settings.comment === undefined && !isNumbered;
  const typeOf = (column: number, evidence: Evidence, others: Evidence[]): FieldType =>
    chooseType(columns[column], evidence, others, conventions);
  const canMakeRowBad = (column: number): boolean =>
    columns[column].isRequired || (columns[column].declared ?? 'string') !== 'string';

  return {
    input,
    purpose,
    settings,
    splits,
    task: parseSplit,
    gainsColumns: false,
    evidence: columns.map((column) => column.evidence),
    merge(known, found, firstLine) {
      const merged = [...known];
      for (const { position, evidence } of found)
        merged[position] = mergeEvidence(known[position], evidence, firstLine);
      return merged;
    },
    typesFor: (evidence) => all.map((column) => typeOf(column, evidence[column], evidence)),
    sharedFor(types, { kept = all, checked = all }) {
      const wanted = new Set(kept);
      return {
        names,
        typedFields,
        hasNeededQuotes,
        conventions,
        dialect,
        isPermissive,
        areCommentsGuessed,
        columns: checked.map((column) => columns[column]),
        types: checked.map((column) => types[column]),
        positions: checked,
        isKept: checked.map((column) => wanted.has(column)),
        typesKey: fingerprint(types),
      };
    },
    review: (job, evidence, types) => reviewTypes(job, input.name, layout, evidence, types),
    reviewWhole(job, facts) {
      const lastFilled = facts.findLast(({ endsWithTotals }) => endsWithTotals !== undefined);
      if (purpose !== 'table' || !lastFilled?.endsWithTotals) return;
      job.notify(
        `${input.name}: the last row looks like totals, and was read as data. Filter it out, or remove it from the file.`,
      );
    },
    columnsOf: (evidence, types) =>
      columns.map((column, i) => ({
        name: column.name,
        type: typeName(columnType(column, types[i].kind)),
        reading: readingOf(types[i]),
        isFinal: column.declared !== undefined || evidence[i].fits === 0,
      })),
    columnsToCheck(evidence, kept) {
      // A column that takes its decimal mark or its date order from the others depends on all their values.
      const borrows = (column: number): boolean =>
        readingOf(typeOf(column, evidence[column], evidence)) !== readingOf(typeOf(column, evidence[column], []));
      const wanted = new Set(kept);
      const needed = all.filter((column) => wanted.has(column) || canMakeRowBad(column));
      return needed.length === all.length || needed.some(borrows) ? undefined : needed;
    },
    lineOfChange(known, found, column) {
      const { evidence, turns = [] } = found.find(({ position }) => position === column) ?? {};
      const typeAfter = (later: Evidence): string =>
        fingerprint(typeOf(column, mergeEvidence(known[column], later, 0), known));
      return turns.find(({ fits, shows }) => typeAfter({ ...evidence, fits, shows }) === typeAfter(evidence!))?.line;
    },
  };
}
