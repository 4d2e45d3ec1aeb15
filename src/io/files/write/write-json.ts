import type { Job } from '../../../engine/core/driver/job.ts';
import type { Schema } from '../../../engine/data/columns/types.ts';
import type { Zoned } from '../../../engine/sql/values/session-zone.ts';
import { jsonOf } from '../fields/text-of.ts';
import { readRows } from '../read-table.ts';
import { cachingTexts, checkColumns, encodeFields, type FieldFormat } from './encode.ts';
import { cannotAppend, matchInferred, openOldFile, type OldFile } from './old-file.ts';
import { isPlainInJson } from './plain-text.ts';
import type { Sequel } from './table-format.ts';
import { defineTableWriter } from './write-table.ts';

async function follow(job: Job, old: OldFile, schema: Schema): Promise<Sequel<Zoned>> {
  const input = await openOldFile(job, old, 'json');
  if (!input) return {};
  const { table, json } = await readRows(job, input, 'table', {});
  if (json!.form !== 'lines') throw cannotAppend(old, 'it is not JSON Lines, with one object on each line');
  return { sources: matchInferred(old, table.schema, schema), joint: old.missingBreak };
}

/** Writes JSON Lines. Nulls are written out, so that a column of only nulls is not lost. */
export const writeJson = defineTableWriter<Zoned>('json', {
  stage: 'Write rows as JSON',
  extension: () => '.json',
  check: (schema) => checkColumns(schema, 'JSON', { allowsNesting: true }),
  follow,
  encoder(task, schema, { timeZone }) {
    const formats = schema.map(({ name, type }, i): FieldFormat => ({
      prefix: `${i === 0 ? '{' : ','}${JSON.stringify(name)}:`,
      ifNull: 'null',
      format: cachingTexts(type, (value) => jsonOf(value, type)),
      isPlain: isPlainInJson,
      quote: '"',
    }));
    return (rows) => ({ chunks: encodeFields(task, { schema, timeZone }, rows, formats, (out) => out.addText('}\n')) });
  },
});
