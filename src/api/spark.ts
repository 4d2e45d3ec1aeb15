import type { Params } from '../algorithms/tuning/search-space.ts';
import type { ClusterOptions, ClusterSettings } from '../engine/core/cluster/settings.ts';
import { KindlingError } from '../engine/core/common/errors.ts';
import { checkArgument, checkOptions, is } from '../engine/core/common/options.ts';
import type { MemoryReport } from '../engine/core/driver/driver.ts';
import type { JobRecord, ExecutorRecord } from '../engine/core/events/records.ts';
import { RuntimeConfig } from './conf.ts';
import { findTable, Catalog } from './dataframe/catalog.ts';
import { createDataFrame, createRange } from './dataframe/create.ts';
import { DataFrame } from './dataframe/dataframe.ts';
import { runSql } from './dataframe/sql.ts';
import { UDFRegistration } from './dataframe/udf-registration.ts';
import { Database } from './db/database.ts';
import { DataFrameReader } from './read/reader.ts';
import { withCallSite } from './session/call-site.ts';
import type { Session } from './session/session.ts';
import { SparkContext } from './spark-context.ts';
import { TableStorage } from './storage/storage.ts';
import { StreamReader } from './streaming/reader.ts';
import type { Forecast } from './tuning/forecast-result.ts';
import { forecast, type ForecastOptions } from './tuning/forecast.ts';
import type { Data } from './tuning/samples.ts';
import type { Study } from './tuning/study.ts';
import { tune, type TuneOptions } from './tuning/tune.ts';

/** The entry point to data and to the cluster: `spark` in a cell. */
export class SparkSession {
  /** The executors and their memory. */
  readonly cluster: Cluster;
  /** The same as `sc`. */
  readonly sparkContext: SparkContext;
  readonly #session: Session;

  constructor(session: Session) {
    this.#session = session;
    this.cluster = new Cluster(session);
    this.sparkContext = new SparkContext(session);
  }

  /** Reads files: tables, graphs and ratings. */
  get read(): DataFrameReader {
    return new DataFrameReader(this.#session);
  }

  /** Makes streams: of a DataFrame's rows, of pushed events, or of a WebSocket's messages. */
  get readStream(): StreamReader {
    if (this.#session.dryRun)
      throw new KindlingError('A stream is not exported to Spark. Move it to another notebook.');
    return new StreamReader(this.#session);
  }

  /** Documents that outlast the notebook, with MongoDB's collection methods and query language. */
  get db(): Database {
    return new Database(this.#session);
  }

  /** The session's settings, such as its time zone. */
  get conf(): RuntimeConfig {
    return new RuntimeConfig(this.#session);
  }

  /** Registers JavaScript functions for SQL. */
  get udf(): UDFRegistration {
    return new UDFRegistration(this.#session);
  }

  /** The temporary views. */
  get catalog(): Catalog {
    return new Catalog(this.#session);
  }

  /**
   * A DataFrame of these rows: objects, or arrays. `schema` names the columns (`['id', 'name']`) or also gives their
   * types (`'id BIGINT, name STRING'`). Without it, the types come from the values.
   */
  createDataFrame(rows: readonly unknown[], schema?: string | readonly string[]): DataFrame {
    return createDataFrame(this.#session, rows, schema);
  }

  /** A column `id` of the whole numbers from `start`, by default 0, up to but not including `end`. */
  range(end: number): DataFrame;
  range(start: number, end: number, step?: number, partitions?: number): DataFrame;
  range(first: number, end?: number, step = 1, partitions?: number): DataFrame {
    return createRange(this.#session, { start: end === undefined ? 0 : first, end: end ?? first, step, partitions });
  }

  /**
   * Runs SQL over the temporary views and the saved tables. `:name` in the query stands for a parameter, which always stays
   * a value. A statement that changes a table starts at once, and later actions and the cell's end wait for it.
   */
  sql(query: string, parameters: Record<string, unknown> = {}): DataFrame {
    return runSql(this.#session, query, parameters);
  }

  /** A temporary view or a saved table, as a DataFrame. Each action reads the saved table as it is then. */
  table(name: string): DataFrame {
    checkArgument('The name of a table', name, is.text);
    return new DataFrame(this.#session, findTable(this.#session, { name })).alias(name);
  }

  /** The saved tables: their list, their redundancy and its repair. */
  get storage(): TableStorage {
    return new TableStorage(this.#session);
  }

  /** Finds the best parameters by trying all on a small sample, and the better ones on larger samples. It draws its progress. */
  tune<D extends Data, P extends Params>(options: TuneOptions<D, P>): Promise<Study<P>> {
    return withCallSite(tune(this.#session, options));
  }

  /** Times a job on small samples, and says what time and memory it will take on all the data. */
  forecast<D extends Data>(options: ForecastOptions<D>): Promise<Forecast> {
    return withCallSite(forecast(this.#session, options));
  }

  /** Changes the cluster, also while jobs run, and gives its settings. The notebook's variables are always kept. */
  configure(options: ClusterOptions = {}): Promise<ClusterSettings> {
    return withCallSite(this.#session.engine.manager.configure(options));
  }

  /** The recent jobs, oldest first, with their stages and every attempt of their tasks. */
  jobs(): Promise<JobRecord[]> {
    return withCallSite(this.#session.engine.manager.jobs());
  }

  /** Ends the streams and the executors, and forgets their blocks. The next action starts new ones. */
  stop(): Promise<void> {
    const { streams, engine } = this.#session;
    return withCallSite(streams.stop().then(() => engine.manager.stopCluster()));
  }
}

/** The executors and their memory. */
export class Cluster {
  readonly #session: Session;

  constructor(session: Session) {
    this.#session = session;
  }

  /** Every executor that has run, the dead ones too. */
  executors(): Promise<ExecutorRecord[]> {
    return withCallSite(this.#session.engine.manager.executors());
  }

  /** Kills an executor, and resolves once its replacement is running. Its blocks are rebuilt when they are needed. */
  kill(id: number): Promise<void> {
    return withCallSite(this.#session.engine.manager.kill(id));
  }

  /** The memory budget, how much of it is in use, and by which results. */
  memory(): Promise<MemoryReport> {
    return withCallSite(this.#session.engine.driver.memoryReport());
  }

  /** Drops automatically kept results, so that the next action recomputes them. `cached` drops pinned ones too. */
  dropKeptResults(options: { cached?: boolean } = {}): Promise<void> {
    const { cached = false } = checkOptions('dropKeptResults', options, { cached: is.boolean });
    return withCallSite(this.#session.engine.driver.dropKeptResults({ cached }));
  }
}
