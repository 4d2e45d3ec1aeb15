import type { SampledRecord } from './sample.ts';

/** R's `write.table` starts each row with its quoted name, and leaves that column out of the header. This puts it in. */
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
export function isNumberedByPandas({ fields }: SampledRecord, rest: SampledRecord[]): boolean {
  const isNumbered = fields.every((text, field) => text === (field === 0 ? '' : String(field - 1)));
  return isNumbered && rest.length > 0 && rest.every((row) => row.fields[0] !== '');
}
