import type { ClusterOptions, ClusterSettings } from '../engine/cluster/settings.ts';
import type { JobRecord } from '../engine/events/records.ts';
import { Cluster, fromThisLine } from './cluster.ts';
import { createDataFrame } from './dataframe/create.ts';
import type { DataFrame, Row } from './dataframe/dataframe.ts';
import { DataFrameReader } from './files/reader.ts';
import type { Session } from './session.ts';
import { SparkContext } from './spark-context.ts';

/** The way in to data and to the cluster: `spark` in a cell. */
export class SparkSession {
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

  /** A DataFrame of these rows. */
  createDataFrame(rows: readonly Row[]): DataFrame {
    return createDataFrame(this.#session, rows);
  }

  /** Changes the cluster, also while jobs run, and gives its settings. Variables are kept, whatever changes. */
  configure(options: ClusterOptions = {}): Promise<ClusterSettings> {
    return fromThisLine(this.#session.engine.manager.configure(options));
  }

  /** The recent jobs, oldest first, with their stages and every attempt of their tasks. */
  jobs(): Promise<JobRecord[]> {
    return fromThisLine(this.#session.engine.manager.jobs());
  }

  /** Ends the executors and forgets their blocks. The next action starts new ones. */
  stop(): Promise<void> {
    return fromThisLine(this.#session.engine.manager.stopCluster());
  }
}
