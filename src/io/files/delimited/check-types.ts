import type { Job } from '../../../engine/core/driver/job.ts';
import { classify, FITS, SHOWS, usualDecimal, type Evidence } from '../fields/evidence.ts';
import type { FieldType } from '../fields/field-type.ts';
import { parseDouble } from '../fields/numbers.ts';
import { excerpt, fileError } from '../input/errors.ts';
import type { ColumnPlan, PlannedColumn } from './column-plan.ts';
import type { SampledRecord } from './sample.ts';
import { declare, explainText, explainValues, findQuestion, unitsIn } from './type-advice.ts';

/** `1.234` is usually a fraction, but is ambiguous if another column has a decimal comma. The same goes for `1,234`. */
export function checkDecimalMarks(name: string, { columns, conventions }: ColumnPlan, rows: SampledRecord[]): void {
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

/** The numbers `2` and `2.0` are one id, but among text they would be two. Only the user knows which is meant. */
function checkIds(name: string, { columns }: ColumnPlan, evidence: Evidence[], types: FieldType[]): void {
  const ids = [...columns.keys()].filter((i) => columns[i].isId && columns[i].isRequired);
  const isEnd = (i: number): boolean => columns[i].role === 'src' || columns[i].role === 'dst';
  for (const group of [ids.filter(isEnd), ...ids.filter((i) => !isEnd(i)).map((i) => [i])]) {
    const pointed = group.find((i) => !columns[i].declared && evidence[i].shows & SHOWS.floatId);
    const hasWhole = group.some((i) => types[i].kind === 'long' || evidence[i].shows & SHOWS.wholeId);
    if (pointed === undefined || !hasWhole || group.every((i) => types[i].kind === 'long')) continue;
    const asText = declare(
      group.map((i) => columns[i].name),
      'string',
    );
    const other = group.map((i) => evidence[i].mismatch).find(Boolean);
    const asNumbers =
      types[pointed].kind === 'long'
        ? `, or read that column as whole numbers with ${declare([columns[pointed].name], 'bigint')}`
        : ', or correct the file';
    throw fileError(
      name,
      `${excerpt(other?.text ?? '')} makes the ids text, so ${excerpt(evidence[pointed].notable!.text)} in column ${excerpt(columns[pointed].name)} ` +
        `would differ from the same number without a fraction. Keep all ids as they are written with ${asText}${asNumbers}.`,
      other?.line,
    );
  }
}

/** Throws if a column could be read in two ways, and says what the user may not expect of the others. */
export function reviewTypes(
  job: Pick<Job, 'notify'>,
  name: string,
  plan: ColumnPlan,
  evidence: Evidence[],
  types: FieldType[],
): void {
  checkIds(name, plan, evidence, types);
  const units = unitsIn(plan, evidence);
  plan.columns.forEach((column, i) => {
    const question = findQuestion(column, evidence[i], types[i], plan.conventions);
    if (question) throw fileError(name, question.cause, question.line);
    const remarks =
      types[i].kind === 'string'
        ? [explainText(column, evidence[i], plan, units)]
        : explainValues(column, evidence[i], plan.conventions);
    for (const remark of remarks) if (remark) job.notify(`${name}: column ${excerpt(column.name)} ${remark}`);
  });
}
