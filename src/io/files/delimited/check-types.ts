import type { Job } from '../../../engine/core/driver/job.ts';
import { parseMoment } from '../fields/dates.ts';
import { classify, FITS, meansMissing, SHOWS, usualDecimal, type Evidence } from '../fields/evidence.ts';
import { findDoubt, type FieldType } from '../fields/field-type.ts';
import { parseDouble } from '../fields/numbers.ts';
import { excerpt, fileError } from '../input/errors.ts';
import type { ColumnPlan, PlannedColumn } from './column-plan.ts';
import type { SampledRecord } from './sample.ts';

const WHOLE_WITH_POINT = /^-?\d+\.0$/;

/** One missing value makes pandas write a whole column as `2.0`, which would not meet the `2` at an edge's other end. */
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

/** `1.234` is usually a fraction, but not surely so if another column has a decimal comma. The same goes for `1,234`. */
function checkDecimalMarks(name: string, { columns, conventions }: ColumnPlan, rows: SampledRecord[]): void {
  if (conventions.decimal || conventions.separator === ',') return;
  const [usual, other, otherMark] =
    usualDecimal(conventions) === '.'
      ? ([FITS.point, FITS.comma, ','] as const)
      : ([FITS.comma, FITS.point, '.'] as const);
  const fitting = (fit: number): PlannedColumn[] =>
    columns.filter(({ evidence }) => evidence.fits === fit && evidence.shows & SHOWS.unquoted);
  const [witness] = fitting(other);
  if (!witness) return;
  const doubts = fitting(usual).flatMap((column) =>
    rows
      .map(({ fields, line }) => ({ column, line, text: fields[column.field] ?? '' }))
      .filter(({ text }) => classify(text, conventions) === (SHOWS.fraction | usual)),
  );
  if (doubts.length === 0 || doubts.some(({ text }) => parseDouble(text, otherMark) === undefined)) return;
  const [{ column, line, text }] = doubts;
  throw fileError(
    name,
    `${excerpt(text)} in column ${excerpt(column.name)} could have a thousands separator, since column ${excerpt(witness.name)} ` +
      `has "${otherMark}" for a decimal mark. Say how to read it with { decimal: ',' } or { decimal: '.' }.`,
    line,
  );
}

/** Fails if columns that each have a likely reading cannot all be right, going by the first rows. */
export function checkForClashes(name: string, plan: ColumnPlan, rows: SampledRecord[]): void {
  checkEnds(name, plan, rows);
  checkDecimalMarks(name, plan, rows);
}

const WITH_UNIT = /^-?[$€£¥₹] ?-?\d[\d.,]*$|^-?\d[\d.,]*\s?[%$€£]$/;

/** Completes "was read as text, because", if the user may have expected something else. */
function explainText(column: PlannedColumn, { misfit, fits, shows }: Evidence): string | undefined {
  const declare = (type: string): string => `{ schema: { ${JSON.stringify(column.name)}: '${type}' } }`;
  if (!misfit) {
    const hasCommas = column.seemsTyped && fits !== 0 && shows & SHOWS.comma;
    return hasCommas
      ? `its values have commas. To read them as numbers or dates, give its type, as in ${declare('double')}.`
      : undefined;
  }
  const found = `line ${misfit.line} has ${excerpt(misfit.text)}`;
  if (WITH_UNIT.test(misfit.text))
    return `${found}, with a unit. Take that off with regexp_replace, and cast the rest.`;
  if (
    !column.isId &&
    /\D/.test(misfit.text) &&
    (parseMoment(misfit.text, 'dmy', true) ?? parseMoment(misfit.text, 'mdy', true))
  )
    return `${found}. If that is a date, give the order of its parts, as in { dateFormat: 'dd.MM.yy' }.`;
  // Digits that stay text are a code, such as 007.
  if (!column.seemsTyped || /^\+?\d+$/.test(misfit.text)) return undefined;
  if (!column.isId) return `${found}. If that means a missing value, name it with the option nullValue.`;
  const advice = /^\d+\.0+$/.test(misfit.text) ? ` To read them as whole numbers, pass ${declare('bigint')}.` : '';
  return `${found}, and ids are never changed.${advice}`;
}

/** Fails if a column could be read in two ways, and says so if one that looks typed had to be text. */
export function reviewTypes(
  job: Job,
  name: string,
  { columns }: ColumnPlan,
  evidence: Evidence[],
  types: FieldType[],
): void {
  columns.forEach((column, i) => {
    const doubt = findDoubt(column, evidence[i], types[i]);
    if (doubt) throw fileError(name, doubt.cause, doubt.line);
    const cause = types[i].kind === 'string' && !column.declared && explainText(column, evidence[i]);
    if (cause) job.notify(`${name}: column ${excerpt(column.name)} was read as text, because ${cause}`);
  });
}
