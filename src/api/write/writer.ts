import { KindlingError } from '../../engine/core/common/errors.ts';
import { checkArgument, is, type Rule } from '../../engine/core/common/options.ts';
import { namesPartition } from '../../engine/core/host/file-names.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import { isPlainObject } from '../../engine/data/columns/data-types.ts';
import type { Table } from '../../engine/data/columns/types.ts';
import { writeCsv } from '../../io/files/write/write-csv.ts';
import { writeJson } from '../../io/files/write/write-json.ts';
import { writeParquet } from '../../io/files/write/write-parquet.ts';
import { hasGzipName } from '../../io/files/write/write-parts.ts';
import type { TableOptions } from '../../io/files/write/write-table.ts';
import { writeText } from '../../io/files/write/write-text.ts';
import { checkName } from '../../io/tables/catalog/file-names.ts';
import { saveTable, type SaveMode } from '../../io/tables/operators/save.ts';
import { checkCall, checkFormat } from '../session/file-options.ts';
import type { Session } from '../session/session.ts';
import { save, separatorFor, writeModeOf } from './save.ts';
import {
  codecOf,
  COLUMN_NAMES,
  CSV_RULES,
  isTextGzipped,
  modeOf,
  PARQUET_RULES,
  SAVE_TABLE_RULES,
  TEXT_RULES,
} from './table-options.ts';
import type {
  CsvWriteOptions,
  ParquetWriteOptions,
  SaveTableOptions,
  TableWriteOptions,
  TextWriteOptions,
} from './table-options.ts';

type WriteFormat = 'csv' | 'json' | 'parquet' | 'text';

/**
 * Writes a DataFrame: `df.write`. It makes one file, or a folder with `partitionBy` or a name that ends in `/` or `key=value`. In the
 * browser that joins your files, ready to download. On the command line the name is a path from the notebook's folder.
 */
export class DataFrameWriter {
  readonly #session: Session;
  readonly #table: Plan<Table>;
  #format: WriteFormat | undefined;
  #options: Record<string, unknown> = {};

  constructor(session: Session, table: Plan<Table>) {
    this.#session = session;
    this.#table = table;
  }

  /** Sets one option, as in Spark. The writers also take them as an object. */
  option(name: string, value: unknown): this {
    this.#options = { ...this.#options, [name]: value };
    return this;
  }

  /** Sets several options. */
  options(options: Record<string, unknown>): this {
    checkArgument('What is given to options', options, { expected: 'an object', accepts: isPlainObject });
    this.#options = { ...this.#options, ...options };
    return this;
  }

  /** Writes a folder, with a `column=value` folder in it for each value of these columns. */
  partitionBy(...columns: (string | readonly string[])[]): this {
    for (const column of columns) checkArgument('What is given to partitionBy', column, COLUMN_NAMES);
    return this.option('partitionBy', columns.flat());
  }

  /** Sets the option `mode`. */
  mode(mode: SaveTableOptions['mode']): this {
    return this.option('mode', mode);
  }

  /** Sets the format for `save`. */
  format(format: WriteFormat): this {
    checkArgument('The format', format, is.oneOf(['csv', 'json', 'parquet', 'text']));
    this.#format = format;
    return this;
  }

  /** Writes in the format that was set, or else Parquet. The name may instead be set as the option `path`. */
  save(name?: string, options: (CsvWriteOptions | ParquetWriteOptions) & { format?: WriteFormat } = {}): Promise<void> {
    if (options?.format !== undefined) {
      const { format, ...rest } = options;
      return this.format(format).save(name, rest);
    }
    const { path, ...others } = this.#options;
    const writer = new DataFrameWriter(this.#session, this.#table).options(name === undefined ? others : this.#options);
    return writer[this.#format ?? 'parquet']((name ?? path) as string, options as TableWriteOptions);
  }

  /** CSV with a header. Text is quoted wherever it could be read as something else. */
  async csv(name: string, options: CsvWriteOptions = {}): Promise<void> {
    const checked = this.#check('csv', name, options, CSV_RULES);
    const { header = true, delimiter, sep = delimiter ?? separatorFor(name, ',') } = checked;
    const plan = writeCsv([this.#table], { ...this.#layout(name, checked, isTextGzipped(name, checked)), sep, header });
    await save(this.#session, plan, name, modeOf(checked, this.#session.settings));
  }

  /** JSON Lines: one object for each row. */
  async json(name: string, options: TextWriteOptions = {}): Promise<void> {
    const checked = this.#check('json', name, options, TEXT_RULES);
    const plan = writeJson([this.#table], this.#layout(name, checked, isTextGzipped(name, checked)));
    await save(this.#session, plan, name, modeOf(checked, this.#session.settings));
  }

  /** A line for each row of a table that has one column of text. Null is an empty line. */
  async text(name: string, options: TextWriteOptions = {}): Promise<void> {
    const checked = this.#check('text', name, options, TEXT_RULES);
    const plan = writeText([this.#table], this.#layout(name, checked, isTextGzipped(name, checked)));
    await save(this.#session, plan, name, modeOf(checked, this.#session.settings));
  }

  /** Parquet, which keeps every type. */
  async parquet(name: string, options: ParquetWriteOptions = {}): Promise<void> {
    const checked = this.#check('parquet', name, options, PARQUET_RULES);
    const layout = this.#layout(name, checked, hasGzipName(name));
    const plan = writeParquet([this.#table], { ...layout, codec: codecOf(checked) });
    await save(this.#session, plan, name, modeOf(checked, this.#session.settings));
  }

  /** Saves the rows on the storage nodes, atomically. `spark.table(name)` opens them again without parsing. */
  async saveAsTable(name: string, options: SaveTableOptions = {}): Promise<void> {
    checkName('The name of a table', name);
    if ('partitionBy' in this.#options)
      throw new KindlingError(
        'partitionBy makes folders of files, and a saved table has none. Leave it out, or use write.parquet.',
      );
    const { mode = 'error' } = this.#check('saveAsTable', name, options, SAVE_TABLE_RULES);
    await this.#session.run(
      saveTable([this.#table], {
        name,
        mode: writeModeOf(mode) as SaveMode,
        timeZone: this.#session.settings.timeZone,
      }),
    );
  }

  #layout(name: string, options: TableWriteOptions, isGzipped: boolean): TableOptions {
    const partitionBy = [options.partitionBy ?? []].flat();
    const isFolder = partitionBy.length > 0 || name.endsWith('/') || namesPartition(name);
    return { partitionBy, isFolder, isGzipped, timeZone: this.#session.settings.timeZone };
  }

  #check<T extends object>(method: string, name: string, options: T, rules: Record<keyof T, Rule>): T {
    checkFormat(`write.${method}`, this.#format, method);
    return checkCall(`write.${method}`, name, [this.#options, options], rules);
  }
}
