// The columns of CSV that was given no schema, and the slips that its first rows suggest.
import { formatCount } from '../../../engine/core/common/format.ts';
import type { Lazy } from '../../../engine/core/driver/dataset.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import { isNumeric, NULL, STRING } from '../../../engine/data/columns/data-types.ts';
import type { DataType, Schema } from '../../../engine/data/columns/types.ts';
import { looksTyped } from '../delimited/sample.ts';
import { cachedMetadata } from '../input/cached-metadata.ts';
import { excerpt, fileError, literal } from '../input/errors.ts';
import { MAX_COLUMNS } from '../input/limits.ts';
import { fieldsOfRow, nextRow, openCsv } from './csv-records.ts';
import { commonCsvType, inferCsvTypes, type ColumnFinding } from './csv-types.ts';
import { csvOptionsOf, type CsvOptions } from './options.ts';
import type { Reading } from './reading.ts';
import type { RecordSplit } from './records.ts';

const FIRST_ROWS = 10;
const USUAL_SEPARATORS = [',', ';', '\t', '|', '::'];

const readFirstRows = defineTask('files.inspectSparkCsv', async (task, reading: Reading, split: RecordSplit) => {
  const options = csvOptionsOf(reading.options);
  const records = (await openCsv(task, split, options))();
  return { firstRows: Array.from({ length: FIRST_ROWS }, () => nextRow(records, options) ?? []).flat() };
});

export async function firstRowsOf(
  job: Job,
  name: string,
  reading: Reading,
  splits: Lazy<RecordSplit>[],
): Promise<string[]> {
  for (const split of splits) {
    const inspected = job.dataset({
      name: `Inspect ${name}`,
      task: readFirstRows,
      shared: reading,
      partitions: [split],
    });
    const [rows] = await cachedMetadata(job, inspected, 'firstRows');
    if (rows.length > 0) return rows;
  }
  return [];
}

/** Every name that occurs twice, in any letter case, gains its position. */
function namesOf(first: (string | null)[], { hasHeader }: CsvOptions): string[] {
  const counts = new Map<string | undefined, number>();
  for (const name of first) counts.set(name?.toLowerCase(), (counts.get(name?.toLowerCase()) ?? 0) + 1);
  return first.map((name, i) =>
    !hasHeader || !name ? `_c${i}` : counts.get(name.toLowerCase())! > 1 ? name + i : name,
  );
}

function isTyped(field: string | null | undefined): boolean {
  return !!field && looksTyped(field);
}

function startsWithHeader([first, ...others]: (string | null)[][]): boolean {
  const standsAboveValues = (name: string | null, i: number): boolean =>
    !!name && others.every((fields) => isTyped(fields[i]));
  return others.length > 0 && first.some(standsAboveValues) && !first.some(isTyped);
}

function findSlip(texts: string[], options: CsvOptions): string | undefined {
  const [first, ...others] = texts.map((text) => fieldsOfRow(text, options));
  const cutsBetter = (separator: string): boolean => {
    const other = { ...options, dialect: { ...options.dialect, separator } };
    const [width, ...widths] = texts.map((text) => fieldsOfRow(text, other).length);
    return width > first.length && widths.filter((count) => count === width).length >= widths.length / 2;
  };
  if (/^\s*(\[\s*)?\{\s*"/.test(texts[0])) return 'this looks like JSON. Read it with spark.read.json.';
  const isEven = first.length > 1 && others.every(({ length }) => length === first.length);
  const better = !isEven && USUAL_SEPARATORS.find(cutsBetter);
  if (better) {
    const found = first.length === 1 ? 'it was read as one column' : 'its columns may be cut wrongly';
    return `${found}, and its fields seem to be separated by ${excerpt(better)}. Pass sep=${literal(better)}.`;
  }
  const row = `its first row, ${excerpt(texts[0])},`;
  // A title may have more lines, and empty rows, between itself and the table.
  const isWide = [first, ...others].map((fields) => fields.slice(1).some(Boolean));
  const top = isWide.indexOf(true);
  const isTitle = !isTyped(first[0]) && top > 0 && isWide.slice(top).filter(Boolean).length > (texts.length - top) / 2;
  if (isTitle)
    return `${row} looks like a title or an empty row, but Spark takes the columns from it. Remove the lines above the table.`;
  if (!options.hasHeader)
    return startsWithHeader([first, ...others])
      ? `${row} looks like a header, but was read as data. Pass header=True.`
      : undefined;
  if (first.every(isTyped)) return `${row} was taken for the header, but looks like data.`;
  return startsWithHeader(others)
    ? `its second row, ${excerpt(texts[1])}, looks like a header too, but was read as data. Keep only one.`
    : undefined;
}

function findChange(type: DataType, findings: ColumnFinding[], { times }: CsvOptions): string | undefined {
  const padded = isNumeric(type) && findings.find((finding) => finding.padded)?.padded;
  if (padded) return `${excerpt(padded)} loses its leading zeros`;
  const time = findings.find((finding) => finding.timeAlone)?.timeAlone;
  return time && type.kind === 'timestamp' && !times.hasPattern('timestamp')
    ? `${excerpt(time)} gains today's date`
    : undefined;
}

export async function csvSchema(
  job: Job,
  name: string,
  reading: Reading,
  splits: Lazy<RecordSplit>[],
): Promise<Schema> {
  const options = csvOptionsOf(reading.options);
  const rows = await firstRowsOf(job, name, reading, splits);
  if (rows.length === 0) return [];
  const names = namesOf(fieldsOfRow(rows[0], options), options);
  if (names.length > MAX_COLUMNS)
    throw fileError(name, `it has more than the limit of ${formatCount(MAX_COLUMNS)} columns. Check the option sep.`);
  const slip = findSlip(rows, options);
  if (slip) job.notify(`${name}: ${slip}`);
  if (!options.infersTypes) return names.map((column) => ({ name: column, type: STRING }));

  const shared = { ...reading, width: names.length, header: options.hasHeader ? rows[0] : undefined };
  const inferred = job.dataset({ name: `Infer the types of ${name}`, task: inferCsvTypes, shared, partitions: splits });
  const bySplit = await cachedMetadata(job, inferred, 'findings');
  return names.map((column, i) => {
    const findings = bySplit.map((all) => all[i]);
    const type = findings.reduce((common, finding) => commonCsvType(common, finding.type, options), NULL);
    const change = findChange(type, findings, options);
    if (change)
      job.notify(
        `${name}: with inferSchema, in column ${excerpt(column)}, ${change}. To keep it as text, give a schema.`,
      );
    return { name: column, type: type.kind === 'null' ? STRING : type };
  });
}
