import { checkArgument, is, refuseUnused, type Rule } from '../../engine/core/common/options.ts';
import { isPlainObject } from '../../engine/data/columns/data-types.ts';
import { UTC } from '../../engine/sql/values/zones.ts';
import { readGraph } from '../../io/files/graphs/read-graph.ts';
import { readRatings } from '../../io/files/read-ratings.ts';
import { type TableFormat, readTable } from '../../io/files/read-table.ts';
import type { ReadSettings } from '../../io/files/rows/read-options.ts';
import { DataFrame } from '../dataframe/dataframe.ts';
import { Graph } from '../graph/graph.ts';
import { checkCall, checkFormat } from '../session/file-options.ts';
import type { Session } from '../session/session.ts';
import {
  CSV_RULES,
  EXCEL_RULES,
  GRAPH_RULES,
  JSON_RULES,
  LOAD_RULES,
  RATINGS_RULES,
  TABLE_RULES,
  toSettings,
} from './options.ts';
import type {
  CsvOptions,
  ExcelOptions,
  GraphFileOptions,
  JsonOptions,
  LoadOptions,
  RatingsOptions,
  TableOptions,
} from './options.ts';
import type { ReadSchema } from './schema.ts';

const FORMATS = { csv: 'delimited', json: 'json', parquet: 'parquet', excel: 'excel' } as const;

/**
 * Reads files: `spark.read`. A name is a file that you added, a path from the notebook's folder on the command line,
 * `samples/...` or a URL. Gzip is unpacked. Nothing is read until an action needs it.
 */
export class DataFrameReader {
  readonly #session: Session;
  #format: keyof typeof FORMATS | undefined;
  #options: Record<string, unknown> = {};

  constructor(session: Session) {
    this.#session = session;
  }

  /** Sets one option, as in Spark. The readers also take them as an object. */
  option(name: string, value: unknown): this {
    return this.options({ [name]: value });
  }

  /** Sets several options. */
  options(options: Record<string, unknown>): this {
    checkArgument('What is given to options', options, { expected: 'an object', accepts: isPlainObject });
    this.#options = { ...this.#options, ...options };
    return this;
  }

  /** Sets the option `schema`. */
  schema(schema: ReadSchema): this {
    return this.options({ schema });
  }

  /** A table from CSV, TSV or other delimited text. The separator, the header and the types are inferred. */
  csv(name: string, options: CsvOptions = {}): DataFrame {
    return this.#table('csv', name, options, CSV_RULES, 'delimited');
  }

  /** A table from JSON Lines, or from a JSON array of objects. Nested values become arrays and structs. */
  json(name: string, options: JsonOptions = {}): DataFrame {
    return this.#table('json', name, options, JSON_RULES, 'json');
  }

  /** A table from a Parquet file. */
  parquet(name: string, options: TableOptions = {}): DataFrame {
    return this.#table('parquet', name, options, TABLE_RULES, 'parquet');
  }

  /** A table from one sheet of an Excel workbook (.xlsx). Titles, totals and notes around the table are left out. */
  excel(name: string, options: ExcelOptions = {}): DataFrame {
    return this.#table('excel', name, options, EXCEL_RULES, 'excel');
  }

  /** Sets the format for `load`. */
  format(format: 'csv' | 'json' | 'parquet' | 'excel'): this {
    checkArgument('The format', format, is.oneOf(Object.keys(FORMATS)));
    this.#format = format;
    return this;
  }

  /** A table in the format that was set, or else in the one that the file's content shows. */
  load(name: string, options: LoadOptions = {}): DataFrame {
    return this.#table('load', name, options, LOAD_RULES, this.#format && FORMATS[this.#format]);
  }

  /**
   * Ratings from any table file, as the columns `user`, `item`, `rating` and, if there is one, `timestamp`. They are
   * found by their usual names, and else by position. Without a rating column, each row counts as 1.
   */
  ratings(name: string, options: RatingsOptions = {}): DataFrame {
    const settings = this.#settings(this.#check('ratings', name, options, RATINGS_RULES));
    return new DataFrame(this.#session, readRatings([], { name, settings }));
  }

  /**
   * A graph from an edge list, any table of edges, Matrix Market, GEXF, GraphML, GML, Pajek or node-link JSON. The
   * format is detected from the content. An edge's ends are found by their usual names, and else by position.
   */
  graph(name: string, options: GraphFileOptions = {}): Graph {
    const checked = this.#check('graph', name, options, GRAPH_RULES);
    const { directed, vertices } = checked;
    if (vertices === undefined) refuseUnused('spark.read.graph', checked, ['id', 'vertexSheet'], 'without vertices');
    return new Graph(this.#session, readGraph([], { name, settings: this.#settings(checked), directed, vertices }));
  }

  #table<T extends CsvOptions>(
    call: string,
    name: string,
    options: T,
    rules: Record<keyof T, Rule>,
    format?: TableFormat,
  ): DataFrame {
    const settings = this.#settings(this.#check(call, name, options, rules));
    return new DataFrame(this.#session, readTable([], { name, settings, format }));
  }

  #settings(options: RatingsOptions & GraphFileOptions): ReadSettings {
    const { timeZone } = this.#session.settings;
    return timeZone === UTC.id ? toSettings(options) : { ...toSettings(options), timeZone };
  }

  #check<T extends object>(method: string, name: string, options: T, rules: Record<keyof T, Rule>): T {
    if (method !== 'load') checkFormat(`spark.read.${method}`, this.#format, method);
    return checkCall(`spark.read.${method}`, name, [this.#options, options], rules);
  }
}
