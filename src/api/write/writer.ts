import { checkArgument, is, type Rule } from '../../engine/core/common/options.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import type { Table } from '../../engine/data/columns/types.ts';
import { writeCsv } from '../../io/files/write/write-csv.ts';
import { writeJson } from '../../io/files/write/write-json.ts';
import { writeParquet } from '../../io/files/write/write-parquet.ts';
import { checkName } from '../../io/tables/catalog/file-names.ts';
import { saveTable, type SaveMode } from '../../io/tables/operators/save.ts';
import { checkCall, checkFormat } from '../session/file-options.ts';
import type { Session } from '../session/session.ts';
import { MODE_RULE, save, separatorFor, type WriteOptions } from './save.ts';
import { SAVE_TABLE_RULES, type SaveTableOptions } from './table-options.ts';

export interface CsvWriteOptions extends WriteOptions {
  /** False leaves out the row of names. */
  header?: boolean;
  /** The default is a comma, or a tab if the name ends in `.tsv`. */
  sep?: ',' | ';' | '\t' | '|' | '::';
  /** The same as `sep`. */
  delimiter?: CsvWriteOptions['sep'];
}

const SEPARATOR_RULE = is.oneOf([',', ';', '\t', '|', '::']);
const RULES = { mode: MODE_RULE };
const CSV_RULES = { ...RULES, header: is.boolean, sep: SEPARATOR_RULE, delimiter: SEPARATOR_RULE };

/**
 * Writes a DataFrame as one file: `df.write`. In the browser the file joins your files, ready to download. On the
 * command line it is a path from the notebook's folder. A name that ends in `.gz` is compressed.
 */
export class DataFrameWriter {
  readonly #session: Session;
  readonly #table: Plan<Table>;
  #format: 'csv' | 'json' | 'parquet' | undefined;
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

  /** Sets the option `mode`. */
  mode(mode: SaveTableOptions['mode']): this {
    return this.option('mode', mode);
  }

  /** Sets the format for `save`. */
  format(format: 'csv' | 'json' | 'parquet'): this {
    checkArgument('The format', format, is.oneOf(['csv', 'json', 'parquet']));
    this.#format = format;
    return this;
  }

  /** Writes in the format that was set, or else Parquet. */
  save(name: string, options: CsvWriteOptions = {}): Promise<void> {
    return this[this.#format ?? 'parquet'](name, options);
  }

  /** CSV with a header. Text is quoted wherever it could be read as something else. */
  async csv(name: string, options: CsvWriteOptions = {}): Promise<void> {
    const checked = this.#check('csv', name, options, CSV_RULES);
    const { header = true, delimiter, sep = delimiter ?? separatorFor(name, ',') } = checked;
    const { timeZone } = this.#session.settings;
    await save(this.#session, writeCsv([this.#table], { sep, header, timeZone }), name, checked);
  }

  /** JSON Lines: one object for each row. */
  async json(name: string, options: WriteOptions = {}): Promise<void> {
    const { timeZone } = this.#session.settings;
    await save(this.#session, writeJson([this.#table], { timeZone }), name, this.#check('json', name, options, RULES));
  }

  /** Parquet, which keeps every type. */
  async parquet(name: string, options: WriteOptions = {}): Promise<void> {
    await save(
      this.#session,
      writeParquet([this.#table], undefined),
      name,
      this.#check('parquet', name, options, RULES),
    );
  }

  /** Saves the rows on the storage nodes, atomically. `spark.table(name)` opens them again without parsing. */
  async saveAsTable(name: string, options: SaveTableOptions = {}): Promise<void> {
    checkName('The name of a table', name);
    const { mode = 'error' } = this.#check('saveAsTable', name, options, SAVE_TABLE_RULES);
    await this.#session.run(
      saveTable([this.#table], {
        name,
        mode: mode.toLowerCase().replace('ifexists', '') as SaveMode,
        timeZone: this.#session.settings.timeZone,
      }),
    );
  }

  #check<T extends object>(method: string, name: string, options: T, rules: Record<keyof T, Rule>): T {
    checkFormat(`write.${method}`, this.#format, method);
    return checkCall(`write.${method}`, name, [this.#options, options], rules);
  }
}
