// What to ask or tell the user about a column's type. Each piece of advice can be pasted into the read.
import { parseDateTime, shortPattern, USUAL_YEAR_START } from '../fields/dates.ts';
import { classify, DATE_ORDERS, FITS, FITS_NUMBER, RULES_OUT, SHOWS } from '../fields/evidence.ts';
import type { ColumnSpec, Conventions, Evidence, Example } from '../fields/evidence.ts';
import { inferKind, type FieldType } from '../fields/field-type.ts';
import { excerpt, literal } from '../input/errors.ts';
import type { ColumnPlan, PlannedColumn } from './column-plan.ts';

const UNIT = /[A-Z]{0,3}\p{Sc}|[%‰]|\b(?:USD|EUR|GBP|CHF|JPY|CAD|AUD|kr)\b/u;

export function declare(names: string[], type: string): string {
  const entries = names.map((name) => `${/^[a-z_]\w*$/i.test(name) ? name : literal(name)}: '${type}'`);
  return `{ schema: { ${entries.join(', ')} } }`;
}

function listOf(texts: string[]): string {
  return texts.length === 1 ? literal(texts[0]) : `[${texts.map(literal).join(', ')}]`;
}

function askAboutShortYear({ text }: Example, { shows }: Evidence): string {
  const fitting = DATE_ORDERS.filter((order) => !(shows & RULES_OUT[order]));
  const answers = (fitting.length > 0 ? fitting : DATE_ORDERS).map(
    (order) => `{ dateFormat: '${shortPattern(text, order)}', twoDigitYearStart: 1950 }`,
  );
  return (
    'has two digits for its year. Give the order of its parts, and the first of the hundred years that it may lie in, ' +
    `as in ${answers.join(' or ')}.`
  );
}

/** Finds a value that makes the column unreadable until the user says how it is written. */
export function findQuestion(
  spec: ColumnSpec,
  evidence: Evidence,
  type: FieldType,
  { dateOrder }: Conventions,
): { line: number; cause: string } | undefined {
  const isDate = type.kind === 'date' || type.kind === 'timestamp';
  if (!isDate && type.kind !== 'double') return undefined;
  const ask = ({ line, text }: Example, problem: string): { line: number; cause: string } => ({
    line,
    cause: `${excerpt(text)} in column ${excerpt(spec.name)} ${problem} Or keep it as text with ${declare([spec.name], 'string')}.`,
  });
  if (isDate && !dateOrder && evidence.shows & SHOWS.shortYear)
    return ask(evidence.notable!, askAboutShortYear(evidence.notable!, evidence));
  const example = evidence.mismatch ?? ((type.decimal ?? type.dateOrder) ? undefined : evidence.ambiguous);
  if (!example) return undefined;
  const problem = evidence.mismatch
    ? 'is not written like the values before it'
    : isDate
      ? 'could have the day or the month first'
      : 'could have a decimal mark or a thousands separator';
  const options = isDate
    ? "{ dateFormat: 'dd/MM/yyyy' } or { dateFormat: 'MM/dd/yyyy' }"
    : "{ decimal: ',' } or { decimal: '.' }";
  return ask(example, `${problem}. Say how to read it with ${options}.`);
}

function unitOf(column: ColumnSpec, { mismatch }: Evidence, conventions: Conventions): string | undefined {
  const unit = column.isId || column.declared ? undefined : UNIT.exec(mismatch?.text ?? '')?.[0];
  return unit && classify(mismatch!.text, { ...conventions, units: [unit] }) & FITS_NUMBER ? unit : undefined;
}

/** The units that are named already, and those that keep a column from being numbers. */
export function unitsIn({ columns, conventions }: ColumnPlan, evidence: Evidence[]): string[] {
  const found = columns.flatMap((column, i) => unitOf(column, evidence[i], conventions) ?? []);
  return [...new Set([...(conventions.units ?? []), ...found])];
}

/** Why a column is text although all its values could be read as something else. */
function explainCaution(column: PlannedColumn, evidence: Evidence, conventions: Conventions): string | undefined {
  const { fits, shows, notable } = evidence;
  const advice = (type: string): string =>
    `To read them as ${type === 'double' ? 'numbers' : `${type}s`}, pass ${declare([column.name], type)}.`;
  if (shows & SHOWS.unquoted && shows & SHOWS.accountingNegative && !(shows & SHOWS.fraction))
    return `line ${notable!.line} has ${excerpt(notable!.text)}, and such values may or may not be negative. ${advice('double')}`;
  if (shows & SHOWS.unquoted)
    return fits === FITS.comma ? `its values could be lists or codes. ${advice('double')}` : undefined;
  const kind = inferKind({ fits, shows: shows | SHOWS.unquoted }, { ...conventions, decimal: ',' });
  return shows & SHOWS.quotedComma && kind !== 'string' ? `its values are quoted. ${advice(kind)}` : undefined;
}

function explainMismatch(
  column: PlannedColumn,
  evidence: Evidence,
  plan: ColumnPlan,
  units: string[],
): string | undefined {
  const { line, text } = evidence.mismatch!;
  const found = `line ${line} has ${excerpt(text)}`;
  if (unitOf(column, evidence, plan.conventions))
    return `${found}, with a unit. To read the numbers without it, pass { unit: ${listOf(units)} }.`;
  const order = DATE_ORDERS.find((dateOrder) => parseDateTime(text, dateOrder, { dateOrder }));
  if (!column.isId && /\D/.test(text) && order && !plan.conventions.dateOrder)
    return `${found}. If that is a date, give the order of its parts, as in { dateFormat: '${shortPattern(text, order)}' }.`;
  // Digits that stay text are a code, such as 007.
  if (!column.seemsTyped || /^\+?\d+$/.test(text)) return undefined;
  if (column.isId) return `${found}, and ids are never changed.`;
  if (classify(text, { ...plan.conventions, decimal: undefined, dateOrder: undefined }) !== 0 || order)
    return `${found}, which is not written like the values before it or as the options say. Correct it.`;
  return `${found}. If that means a missing value, pass { nullValue: ${listOf([...plan.missingWords, text])} }.`;
}

/** Why a column is text, if the user may have expected another type. */
export function explainText(
  column: PlannedColumn,
  evidence: Evidence,
  plan: ColumnPlan,
  units: string[],
): string | undefined {
  if (column.declared) return undefined;
  const cause = evidence.mismatch
    ? explainMismatch(column, evidence, plan, units)
    : explainCaution(column, evidence, plan.conventions);
  return cause && `was read as text, because ${cause}`;
}

/** How the values of a column that is not text were read, where that rests on a convention. */
export function explainValues(
  { name, declared }: ColumnSpec,
  { shows, notable, spreadsheetError }: Evidence,
  { twoDigitYearStart }: Conventions,
): string[] {
  const remarks: string[] = [];
  const has = ({ line, text }: Example): string => `has ${excerpt(text)} on line ${line}.`;
  if (spreadsheetError) remarks.push(`${has(spreadsheetError)} A spreadsheet's errors are read as null.`);
  if (shows & SHOWS.accountingNegative && !declared)
    remarks.push(
      `${has(notable!)} Such numbers are read as negative. To keep the text, pass ${declare([name], 'string')}.`,
    );
  if (shows & SHOWS.shortYear && twoDigitYearStart === undefined) {
    remarks.push(
      `${has(notable!)} Years of two digits are read as ${USUAL_YEAR_START} to ${USUAL_YEAR_START + 99}. For others, pass the first, as in { twoDigitYearStart: 1930 }.`,
    );
  }
  return remarks;
}
