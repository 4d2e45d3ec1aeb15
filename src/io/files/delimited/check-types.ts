import type { Job } from '../../../engine/core/driver/job.ts';
import { parseDateTime } from '../fields/dates.ts';
import { classify, FITS, meansMissing, SHOWS, usualDecimal, type Evidence } from '../fields/evidence.ts';
import { findAmbiguity, type FieldType } from '../fields/field-type.ts';
import { parseDouble } from '../fields/numbers.ts';
import { excerpt, fileError } from '../input/errors.ts';
import type { ColumnPlan, PlannedColumn } from './column-plan.ts';
import type { SampledRecord } from './sample.ts';

const WHOLE_WITH_POINT = /^-?\d+\.0$/;

/**
 * One missing value makes pandas write a whole column like `2.0`, which would not match a `2` at an edge's other end.
 */
function checkEnds(name: string, { columns, names }: ColumnPlan, rows: SampledRecord[]): void {
  const ends = columns.filter(({ role }) => role === 'src' || role === 'dst');
  const hasPoint = ({ fields, quoted }: SampledRecord, { field }: PlannedColumn): boolean =>
    WHOLE_WITH_POINT.test(fields[field]) && !quoted[field];
  const pointed = ends.find(
    (end) => !end.declared && rows.every((row) => hasPoint(row, end) || meansMissing(row.fields[end.field] ?? '')),
  );
  const row = pointed && rows.find((candidate) => hasPoint(candidate, pointed));
  if (!row || !ends.some(({ evidence }) => evidence.fits & FITS.long)) return;
  const declare = (type: string): string => `{ schema: { ${pointed.name}: '${type}' } }`;
  throw fileError(
    name,
    `column ${excerpt(names[pointed.field])} has ids like ${excerpt(row.fields[pointed.field])}, and the other end has no ".0", ` +
      `so they would not match. Read them as whole numbers with ${declare('bigint')}, or keep them apart with ${declare('string')}.`,
    row.line,
  );
}

/** `1.234` is usually a fraction, but is ambiguous if another column has a decimal comma. The same goes for `1,234`. */
function checkDecimalMarks(name: string, { columns, conventions }: ColumnPlan, rows: SampledRecord[]): void {
  if (conventions.decimal || conventions.separator === ',') return;
  const [usual, other, otherMark] =
    usualDecimal(conventions) === '.'
      ? ([FITS.point, FITS.comma, ','] as const)
      : ([FITS.comma, FITS.point, '.'] as const);
  const fitting = (fit: number): PlannedColumn[] =>
    columns.filter(({ evidence }) => evidence.fits === fit && evidence.shows & SHOWS.unquoted);
  const [conflicting] = fitting(other);
  if (!conflicting) return;
  const ambiguous = fitting(usual).flatMap((column) =>
    rows
      .map(({ fields, line }) => ({ column, line, text: fields[column.field] ?? '' }))
      .filter(({ text }) => classify(text, conventions) === (SHOWS.fraction | usual)),
  );
  if (ambiguous.length === 0 || ambiguous.some(({ text }) => parseDouble(text, otherMark) === undefined)) return;
  const [{ column, line, text }] = ambiguous;
  throw fileError(
    name,
    `${excerpt(text)} in column ${excerpt(column.name)} could have a thousands separator, since column ${excerpt(conflicting.name)} ` +
      `has "${otherMark}" for a decimal mark. Say how to read it with { decimal: ',' } or { decimal: '.' }.`,
    line,
  );
}

/** Throws if the first rows show that the likeliest readings of two columns contradict each other. */
export function checkForConflicts(name: string, plan: ColumnPlan, rows: SampledRecord[]): void {
  checkEnds(name, plan, rows);
  checkDecimalMarks(name, plan, rows);
}

const WITH_UNIT = /^-?[$€£¥₹] ?-?\d[\d.,]*$|^-?\d[\d.,]*\s?[%$€£]$/;

/** The reason that follows "was read as text, because", if the user may have expected another type. */
function explainText(column: PlannedColumn, { mismatch, fits, shows }: Evidence): string | undefined {
  const declare = (type: string): string => `{ schema: { ${JSON.stringify(column.name)}: '${type}' } }`;
  if (!mismatch) {
    const hasCommas = column.seemsTyped && fits !== 0 && shows & SHOWS.comma;
    return hasCommas
      ? `its values have commas. To read them as numbers or dates, give its type, as in ${declare('double')}.`
      : undefined;
  }
  const found = `line ${mismatch.line} has ${excerpt(mismatch.text)}`;
  if (WITH_UNIT.test(mismatch.text))
    return `${found}, with a unit. Take that off with regexp_replace, and cast the rest.`;
  if (
    !column.isId &&
    /\D/.test(mismatch.text) &&
    (parseDateTime(mismatch.text, 'dmy', true) ?? parseDateTime(mismatch.text, 'mdy', true))
  )
    return `${found}. If that is a date, give the order of its parts, as in { dateFormat: 'dd.MM.yy' }.`;
  // Digits that stay text are a code, such as 007.
  if (!column.seemsTyped || /^\+?\d+$/.test(mismatch.text)) return undefined;
  if (!column.isId) return `${found}. If that means a missing value, name it with the option nullValue.`;
  const advice = /^\d+\.0+$/.test(mismatch.text) ? ` To read them as whole numbers, pass ${declare('bigint')}.` : '';
  return `${found}, and ids are never changed.${advice}`;
}

/** Throws if a column could be read in two ways, and warns if one that looks typed had to be text. */
export function reviewTypes(
  job: Pick<Job, 'notify'>,
  name: string,
  { columns }: ColumnPlan,
  evidence: Evidence[],
  types: FieldType[],
): void {
  columns.forEach((column, i) => {
    const ambiguity = findAmbiguity(column, evidence[i], types[i]);
    if (ambiguity) throw fileError(name, ambiguity.cause, ambiguity.line);
    const cause = types[i].kind === 'string' && !column.declared && explainText(column, evidence[i]);
    if (cause) job.notify(`${name}: column ${excerpt(column.name)} was read as text, because ${cause}`);
  });
}
