import { KindlingError } from '../../engine/core/common/errors.ts';
import type { WriteMode } from '../../engine/core/host/drafts.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import { typeName } from '../../engine/data/columns/data-types.ts';
import { checkColumns } from '../../io/files/write/encode.ts';
import { findPartitionColumns } from '../../io/files/write/partition-folders.ts';
import type { CsvOptions } from '../../io/files/write/write-csv.ts';
import type { ParquetOptions } from '../../io/files/write/write-parquet.ts';
import type { TableOptions } from '../../io/files/write/write-table.ts';
import { checkTextColumn } from '../../io/files/write/write-text.ts';
import { scalaCall, scalaSeq, scalaString } from '../text/scala.ts';
import type { Snippet, Translation } from '../translation.ts';
import { stemOf } from './steps/sources.ts';
import type { TranslationContext } from './steps/step.ts';

export const TABLE_WRITERS = new Set(['write.csv', 'write.json', 'write.parquet', 'write.text']);

export interface WriteTarget {
  name: string;
  mode: WriteMode;
}

export interface TranslatedWrite extends Snippet, WriteTarget {
  /** Its format and columns, which all the writes to one name must share. */
  shape: string;
}

type Options = TableOptions & Partial<CsvOptions & ParquetOptions>;

/** `earlier` is a write to the same name, if there is one. */
export function translateWrite(
  { operator, inputs: [table], options, site }: Plan,
  { name, mode }: WriteTarget,
  earlier: TranslatedWrite | undefined,
  { catalog, listing, helpers }: TranslationContext,
): TranslatedWrite {
  const { sep, header, codec, isGzipped, partitionBy, timeZone } = options as Options;
  const [isCsv, schema] = [operator === 'write.csv', catalog.schemaOf(table)];
  const keys = findPartitionColumns(schema, partitionBy).map((position) => schema[position]);
  checkColumns(schema, isCsv ? 'delimited text' : 'Spark', { allowsNesting: !isCsv });
  if (operator === 'write.text') checkTextColumn(schema.filter((field) => !keys.includes(field)));
  const names = schema.map((field) => field.name.toLowerCase());
  const twice = schema.find((_, i) => names.indexOf(names[i]) < i);
  if (twice)
    throw new KindlingError(
      `Spark cannot write "${twice.name}" beside a name that differs only in letter case. Rename one.`,
    );
  const instant = keys.find(({ type }) => type.kind === 'timestamp');
  if (instant && timeZone)
    throw new KindlingError(
      `The job would name the folders of "${instant.name}" in UTC. Cast it to a string or a date first.`,
    );
  if (header === false && mode === 'append' && !earlier)
    throw new KindlingError('Without a header, the job cannot check the columns that it appends to. Write one.');

  const columns = schema.map((field) => `${field.name} ${typeName(field.type)}`).join(', ');
  const shape = JSON.stringify([operator, columns, keys, sep, header]);
  if (earlier && (earlier.shape !== shape || header === false)) {
    throw new KindlingError(
      `Spark adds to "${name}" only with the format, columns and types of the write before, and in CSV with a header. ` +
        `This one has (${columns}). Select and cast them to match.`,
    );
  }
  helpers.add(isCsv ? 'WriteCsv' : 'Write');
  const usual = codec ? 'snappy' : 'none';
  const compression = codec?.toLowerCase() ?? (isGzipped ? 'gzip' : 'none');
  const args = [scalaString(name), listing.valueOf(table, stemOf(name))];
  const source = scalaCall(isCsv ? 'WriteCsv' : operator.replace('write', 'Write'), args, {
    partitionBy: keys.length > 0 ? scalaSeq(keys.map((key) => scalaString(key.name))) : undefined,
    compression: compression === usual ? undefined : scalaString(compression),
    sep: sep === undefined || sep === ',' ? undefined : scalaString(sep),
    header: header === false ? 'false' : undefined,
  });
  return { name, mode, site, source, shape };
}

/** One output for each name. The job overwrites nothing that it did not write itself. */
export function outputsOf(writes: TranslatedWrite[], { helpers }: TranslationContext): Translation['outputs'] {
  return [...new Set(writes.map(({ name }) => name))].map((name) => {
    const steps = writes.filter((write) => write.name === name);
    const [{ mode, site, source }] = steps;
    const mayExist = mode === 'append' || mode === 'ignore';
    if (steps.length === 1 && !mayExist) return { name, site, source, mayExist };
    helpers.add('Append');
    const sources = steps.map(
      (step, i) => `${scalaString(i > 0 || mayExist ? step.mode! : 'error')} -> ${step.source}`,
    );
    return { name, site, source: scalaCall('Append', sources), mayExist };
  });
}
