// `df.write` with Spark's own defaults. As there, an append may bring any columns.
import { callOptions, type SparkFormat, type SparkOptions } from '../spark/options.ts';
import { checkSparkSchema } from '../spark/schema-checks.ts';
import { checkColumns } from './encode.ts';
import { csvEncoder, csvHeader, csvWriteOptions, jsonEncoder, jsonWriteOptions } from './spark-text.ts';
import { textEncoder, textWriteOptions, type Loss, type Writing } from './spark-text.ts';
import type { TableFormat } from './table-format.ts';
import { PARQUET } from './write-parquet.ts';
import { defineTableWriter } from './write-table.ts';

/** Spark's names end so, and programs look for them with patterns such as `part-00000-*.csv`. */
const FILE_NUMBER = '-c000';

export const WRITE_OPTION_READERS: Record<SparkFormat, (options: SparkOptions) => unknown> = {
  csv: csvWriteOptions,
  json: jsonWriteOptions,
  text: textWriteOptions,
  parquet: (options) => callOptions('write.parquet', options).refuseOthers(),
};

function textWriter(
  format: SparkFormat,
  extension: string,
  own: Pick<TableFormat<Writing, Loss>, 'encoder' | 'start'>,
) {
  return defineTableWriter<Writing, Loss>(`${format}LikeSpark`, {
    ...own,
    stage: 'Write rows as text',
    extension: () => FILE_NUMBER + extension,
    check(schema) {
      checkSparkSchema(format, schema, 'written');
      checkColumns(schema, format, { allowsNesting: true });
    },
    notice: (loss) => loss,
  });
}

export const TEXT_WRITERS = {
  csv: textWriter('csv', '.csv', { encoder: csvEncoder, start: csvHeader }),
  json: textWriter('json', '.json', { encoder: jsonEncoder }),
  text: textWriter('text', '.txt', { encoder: textEncoder }),
};

const SPARK_PARQUET: typeof PARQUET = {
  ...PARQUET,
  extension: (options) => FILE_NUMBER + PARQUET.extension(options),
  check(schema) {
    checkSparkSchema('parquet', schema, 'written');
    PARQUET.check(schema);
  },
  follow: undefined,
};

export const writeParquetLikeSpark = defineTableWriter('parquetLikeSpark', SPARK_PARQUET);
