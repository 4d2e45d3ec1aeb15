import { KindlingError } from '../../../engine/core/common/errors.ts';
import { typeName } from '../../../engine/data/columns/data-types.ts';
import type { Zoned } from '../../../engine/sql/values/session-zone.ts';
import type { Schema } from '../../../engine/data/columns/types.ts';
import { openInput } from '../input/open.ts';
import { encodeFields, type FieldFormat } from './encode.ts';
import { cannotAppend, checkUtf8 } from './old-file.ts';
import { defineTableWriter } from './write-table.ts';

export function checkTextColumn(schema: Schema): void {
  if (schema.length === 1 && schema[0].type.kind === 'string') return;
  const columns = schema.map(({ name, type }) => `${name} ${typeName(type)}`).join(', ');
  throw new KindlingError(
    `write.text needs one column of text, but got (${columns}). Make one with select, or use write.csv.`,
  );
}

/** As in Spark, text is written as it is, and null as an empty line. */
const LINE: FieldFormat = { prefix: '', ifNull: '', format: (line) => line as string, isPlain: () => true };

export const writeText = defineTableWriter<Zoned>('text', {
  stage: 'Write lines',
  extension: () => '.txt',
  check: checkTextColumn,
  async follow(job, old) {
    const { format } = await openInput(job, old.file.name);
    if (format === 'parquet' || (old.isInFolder && /\.(csv|json)(\.gz)?$/.test(old.file.name)))
      throw cannotAppend(old, 'it holds a table, not lines of text');
    checkUtf8(old);
    return { joint: old.missingBreak };
  },
  encoder: (task, schema) => (rows) => ({
    chunks: encodeFields(task, { schema }, rows, [LINE], (out) => out.addText('\n')),
  }),
});
