import { findByName, isIdColumn, isUsualName } from '../../../engine/data/columns/column-roles.ts';
import { meansMissing } from '../fields/evidence.ts';
import type { ReadSettings } from '../rows/read-options.ts';
import { hasStrongNames } from '../rows/role-names.ts';
import type { Purpose } from '../rows/roles.ts';
import { looksTyped, mostlyHolds, type SampledRecord } from './sample.ts';

export const YEAR = /^(19|20)\d\d$/;

export function hasUsualNames(fields: string[]): boolean {
  if (fields.length > 2 && hasUsualNames(fields.slice(0, 2))) return true;
  if (fields.some(looksTyped)) return false;
  return new Set(fields.filter(isUsualName)).size >= Math.min(2, fields.length) || namesEnds(fields);
}

function namesEnds(fields: string[]): boolean {
  return hasStrongNames(
    'edges',
    fields.map((name) => ({ name })),
  );
}

/** Detects a header such as `person1,person2` or `node_a,node_b`, if the rows beneath do not share its stem. */
function namesAPair({ fields: [first, second = ''] }: SampledRecord, rest: SampledRecord[]): boolean {
  const stem = first.slice(0, -1);
  const isPair =
    stem.length > 1 && second.slice(0, -1) === stem && /^(12|ab|xy)$/i.test(`${first.at(-1)}${second.at(-1)}`);
  return isPair && !rest.some(({ fields }) => fields[0].startsWith(stem));
}

/** Whether a possible column name recurs as an id. A repeated header does not count, nor a vertex called "source". */
function recursAsId({ fields }: SampledRecord, rest: SampledRecord[]): boolean {
  const keys = fields.slice(0, 2).filter((text) => !meansMissing(text));
  const namesRoles = findByName('src', fields) >= 0 && findByName('dst', fields) >= 0;
  if (namesRoles && !fields.some(looksTyped)) return false;
  return rest.some(
    (row) => row.fields.join() !== fields.join() && row.fields.slice(0, 2).some((text) => keys.includes(text)),
  );
}

/** Whether a record must be a header, must be data, or could be either. */
export function judgeAsHeader(
  record: SampledRecord,
  rest: SampledRecord[],
  purpose: Purpose,
): 'header' | 'data' | 'unclear' {
  const { fields, quoted } = record;
  if (isNumberedByPandas(record, rest)) return 'header';
  const isName = (field: number): boolean =>
    !meansMissing(fields[field]) && (!looksTyped(fields[field]) || (quoted[field] && rest[0]?.quoted[field] === false));
  const typedFields = [...fields.keys()].filter((field) => (mostlyHolds(rest, field) ?? 'other') !== 'other');
  const namesAttribute = typedFields.some((field) => field >= 2 && isName(field));
  if (purpose === 'edges' && !namesAttribute && recursAsId(record, rest)) return 'data';
  if (hasUsualNames(fields)) return 'header';
  if (purpose === 'ratings' && !fields.some(isUsualName) && recursAsId(record, rest)) return 'data';
  const numbers = fields.filter((text, field) => looksTyped(text) && !isName(field));
  if (purpose === 'table') {
    const namesYears =
      numbers.length >= 2 &&
      numbers.length < fields.length &&
      numbers.every((text, i) => YEAR.test(text) && (i === 0 || Number(text) > Number(numbers[i - 1])));
    if (namesYears && !rest.some((next) => YEAR.test(next.fields.at(-1)!))) return 'header';
    if (typedFields.some(isName)) return 'header';
  } else if (numbers.length === 0 && (typedFields.some(isName) || namesAPair(record, rest))) {
    return 'header';
  }
  return numbers.length > 0 && (typedFields.length > 0 || rest.length === 0 || purpose !== 'table')
    ? 'data'
    : 'unclear';
}

/** A table of nothing but text is taken to have a header. An edge list is not, since that would lose an edge. */
export function guessHeader(
  records: SampledRecord[],
  purpose: Purpose,
  settings: ReadSettings,
): { header: boolean; isUnclear: boolean } {
  const [first, ...rest] = records;
  const { src, dst, id, user, item, rating, timestamp, schema } = settings;
  const chosen =
    purpose === 'vertices'
      ? [id ?? 'id']
      : [src, dst, user, item, rating, timestamp, ...(schema?.fields.map(({ name }) => name) ?? [])];
  if (first.fields.some((text) => chosen.includes(text))) return { header: true, isUnclear: false };
  const verdict = judgeAsHeader(first, rest, purpose);
  if (verdict !== 'unclear') return { header: verdict === 'header', isUnclear: false };
  // As in Spark, a schema that names every column is most often there because the file does not.
  if (purpose === 'table') return { header: !schema?.isComplete, isUnclear: schema?.isComplete === true };
  if (purpose === 'vertices')
    return { header: first.fields.some(isUsualName) || settings.headerIfUnclear === true, isUnclear: false };
  const comesAgain = rest.some(({ fields }) => fields.slice(0, 2).some((text) => first.fields.includes(text)));
  const isUnclear = !comesAgain && rest.length > 0;
  const namesIds = first.fields.some((text) => /^(name|label)$/i.test(text) || isIdColumn(text, []));
  return { header: isUnclear && namesIds, isUnclear };
}

/** R's `write.table` starts each row with its quoted name, and omits that column from the header. This adds it. */
export function withRowNameColumn(records: SampledRecord[]): SampledRecord[] {
  const [header, ...rows] = records;
  const isFromR =
    rows.length > 0 &&
    header.quoted.every(Boolean) &&
    rows.every(({ fields, quoted }) => quoted[0] && fields.length === header.fields.length + 1) &&
    rows.some(({ filledCount }) => filledCount > header.fields.length) &&
    new Set(rows.map(({ fields }) => fields[0])).size === rows.length;
  if (!isFromR) return records;
  const { fields, quoted, filledCount } = header;
  return [{ ...header, fields: ['', ...fields], quoted: [true, ...quoted], filledCount: filledCount + 1 }, ...rows];
}

/** Without column names, pandas numbers the columns from 0, and the rows too, beneath an empty corner. */
function isNumberedByPandas({ fields }: SampledRecord, rest: SampledRecord[]): boolean {
  const isNumbered = fields.every((text, field) => text === (field === 0 ? '' : String(field - 1)));
  return isNumbered && rest.length > 0 && rest.every((row) => row.fields[0] !== '');
}
