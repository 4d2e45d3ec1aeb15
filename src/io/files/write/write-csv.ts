import { KindlingError } from '../../../engine/core/common/errors.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { defineOperator } from '../../../engine/core/driver/operator.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import type { Plan } from '../../../engine/core/plan/plan.ts';
import { BINARY, isInterval, isNumeric } from '../../../engine/data/columns/data-types.ts';
import type { Batch, Field, Schema, Table } from '../../../engine/data/columns/types.ts';
import type { Value } from '../../../engine/data/columns/values.ts';
import { timeZoneOf, type Zoned } from '../../../engine/sql/values/session-zone.ts';
import { valueText } from '../../../engine/sql/values/value-text.ts';
import { needsQuotes } from '../delimited/sample.ts';
import { textOf } from '../fields/text-of.ts';
import { isUtf8 } from '../input/bytes.ts';
import { checkColumns, encodeRows, type FileParts, type TextLayout } from './encode.ts';

/** In a file of semicolons, `1.234` could be read as 1234. An added zero rules that out. */
const LOOKS_GROUPED = /^-?[1-9]\d{0,2}\.\d{3}$/;

function quote(text: string, columns: number, sep: string): string {
  return needsQuotes(text, columns) || text.includes(sep) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** Spark reads binary from delimited text as the bytes of the field. */
function bytesAsText(bytes: Uint8Array, name: string): string {
  if (isUtf8(bytes, 0, bytes.length)) return valueText(bytes, BINARY);
  throw new KindlingError(
    `Column "${name}" holds bytes that are not text, which delimited text cannot. Convert it with base64 or hex, or write Parquet or JSON.`,
  );
}

function fieldWriter({ name, type }: Field, columns: number, sep: string): (value: Value) => string {
  if (type.kind === 'string') return (value) => quote(value as string, columns, sep);
  if (type.kind === 'binary') return (value) => quote(bytesAsText(value as Uint8Array, name), columns, sep);
  if (isInterval(type)) return (value) => quote(textOf(value, type), columns, sep);
  if (isNumeric(type) && sep === ';') return (value) => textOf(value, type).replace(LOOKS_GROUPED, '$&0');
  return (value) => textOf(value, type);
}

const encodeCsv = defineTask(
  'files.encodeCsv',
  (task, { schema, sep, timeZone }: TextLayout & { sep: string }, batch: Batch) => {
    const writers = schema.map((field) => fieldWriter(field, schema.length, sep));
    const separatorsOnly = sep.repeat(schema.length - 1);
    return encodeRows(task, { schema, timeZone }, batch, (values) => {
      let line = '';
      for (let i = 0; i < values.length; i++)
        line += (i > 0 ? sep : '') + (values[i] === null ? '' : writers[i](values[i]));
      // A row of nothing but nulls would be taken for a blank one.
      return line === separatorsOnly ? `\\N${line}\n` : `${line}\n`;
    });
  },
);

export function csvHeader(schema: Schema, sep: string): string {
  return `${schema.map(({ name }) => quote(name, schema.length, sep)).join(sep)}\n`;
}

export function csvRows(job: Job, { schema, partitions }: Table, sep: string): FileParts {
  checkColumns(schema, 'delimited text', { allowsNesting: false });
  return [
    ...job.dataset({
      name: 'Write rows as text',
      task: encodeCsv,
      shared: { schema, sep, timeZone: timeZoneOf(job.plan) },
      partitions,
    }).blocks,
  ];
}

export const writeCsv = defineOperator(
  'write.csv',
  async (
    job,
    [input]: [Plan<Table>],
    { sep, header }: { sep: string; header: boolean } & Zoned,
  ): Promise<FileParts> => {
    const table = await job.lower(input);
    return [header ? csvHeader(table.schema, sep) : '', ...csvRows(job, table, sep)];
  },
);
