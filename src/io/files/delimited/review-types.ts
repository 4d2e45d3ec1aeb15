import type { Job } from '../../../engine/core/driver/job.ts';
import { findDoubt, type CellType } from '../fields/cell-type.ts';
import { parseMoment } from '../fields/dates.ts';
import { SHOWS, type Evidence } from '../fields/evidence.ts';
import { excerpt, fileError } from '../faults.ts';
import type { PlannedColumn } from './column-plan.ts';
import type { Layout } from './layout.ts';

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
  { columns }: Layout,
  evidence: Evidence[],
  types: CellType[],
): void {
  columns.forEach((column, i) => {
    const doubt = findDoubt(column, evidence[i], types[i]);
    if (doubt) throw fileError(name, doubt.cause, doubt.line);
    const cause = types[i].kind === 'string' && !column.declared && explainText(column, evidence[i]);
    if (cause) job.notify(`${name}: column ${excerpt(column.name)} was read as text, because ${cause}`);
  });
}
