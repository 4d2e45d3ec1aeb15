import { Check } from './check/check.ts';
import { RuntimeConfig } from './conf.ts';
import { Catalog } from './dataframe/catalog.ts';
import { Column, WindowSpec } from './dataframe/column/column.ts';
import { DataFrame } from './dataframe/dataframe.ts';
import { GroupedData } from './dataframe/grouped.ts';
import { MissingValues } from './dataframe/missing-values.ts';
import { DataFrameStatFunctions } from './dataframe/statistics.ts';
import { UDFRegistration } from './dataframe/udf-registration.ts';
import { Collection } from './db/collection.ts';
import { Cursor, FindCursor } from './db/cursor.ts';
import { Database } from './db/database.ts';
import { GraphFactory } from './graph/graph-factory.ts';
import { Graph } from './graph/graph.ts';
import { SampleReport } from './graph/sample-report.ts';
import { TeachingView } from './graph/views/teaching.ts';
import { GraphView } from './graph/views/view.ts';
import { guardClass } from './guard/guard.ts';
import { Input } from './input/input.ts';
import { RDD } from './rdd/rdd.ts';
import { DataFrameReader } from './read/reader.ts';
import { ChosenModel, FactorModel, RecommenderModel } from './recommend/model.ts';
import { RealtimeRecommender } from './recommend/realtime.ts';
import { UserView } from './recommend/user-view.ts';
import { Accumulator, Broadcast } from './shared-variables.ts';
import { SparkContext } from './spark-context.ts';
import { Cluster, SparkSession } from './spark.ts';
import { TableStorage } from './storage/storage.ts';
import { StreamingQuery } from './streaming/query.ts';
import { PushStream, StreamReader } from './streaming/reader.ts';
import { Stream } from './streaming/stream.ts';
import { Forecast } from './tuning/forecast-result.ts';
import { Study } from './tuning/study.ts';
import { GraphWriter } from './write/graph-writer.ts';
import { DataFrameWriter } from './write/writer.ts';

/** Every class whose instances a cell can hold, under the name that messages give it. */
const CLASSES = {
  spark: { SparkSession },
  'spark.cluster': { Cluster },
  sc: { SparkContext },
  'spark.catalog': { Catalog },
  'spark.conf': { RuntimeConfig },
  'spark.read': { DataFrameReader },
  'spark.readStream': { StreamReader },
  'spark.db': { Database },
  'spark.storage': { TableStorage },
  'spark.udf': { UDFRegistration },
  Graph: { GraphFactory },
  graph: { Graph },
  Window: { WindowSpec },
  input: { Input },
  check: { Check },
  model: { RecommenderModel, FactorModel, ChosenModel },
  DataFrame: { DataFrame },
  Column: { Column },
  GroupedData: { GroupedData },
  MissingValues: { MissingValues },
  DataFrameStatFunctions: { DataFrameStatFunctions },
  DataFrameWriter: { DataFrameWriter },
  GraphWriter: { GraphWriter },
  GraphView: { GraphView },
  TeachingView: { TeachingView },
  SampleReport: { SampleReport },
  RDD: { RDD },
  Broadcast: { Broadcast },
  Accumulator: { Accumulator },
  UserView: { UserView },
  RealtimeRecommender: { RealtimeRecommender },
  Stream: { Stream, PushStream },
  StreamingQuery: { StreamingQuery },
  Collection: { Collection },
  Cursor: { Cursor, FindCursor },
  Study: { Study },
  Forecast: { Forecast },
};

export function guardClasses(): void {
  for (const [owner, classes] of Object.entries(CLASSES)) {
    for (const [name, type] of Object.entries<{ prototype: object }>(classes)) {
      // The app's build shortens the names of classes, which console.log and some messages show.
      Object.defineProperty(type, 'name', { value: name });
      guardClass(owner, type);
    }
  }
}
