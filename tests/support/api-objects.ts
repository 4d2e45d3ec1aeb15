import { createApi } from '../../src/api/index.ts';
import { cellRunner } from './cells.ts';
import type { useSpark } from './spark.ts';

/** The variables that the advice for Spark's names is written with. */
const VARIABLES = `
  const df = spark.createDataFrame([{ name: 'a', a: 1, b: 2 }, { name: 'b', a: 3, b: 5 }]);
  df.createOrReplaceTempView('view');
  const ratings = spark.range(60).selectExpr('id % 6 AS user', 'id % 11 AS item', '1.0 + id % 5 AS rating');
  const edges = spark.createDataFrame([[1, 2, 1], [2, 1, 2], [2, 3, 4], [2, 3, 8]], ['src', 'dst', 'weight']);
  const vertices = spark.range(4);
  const graph = Graph.fromEdges(edges);
  const rdd = sc.parallelize([1, 2, 3]);
  const pairs = sc.parallelize([['a', 1], ['b', 2]]);
  const model = await ALS.fit(ratings, { rank: 2, maxIter: 1 });
  const stream = spark.readStream.replay(df);
  const collection = spark.db.collection('things');`;

/** Code for an instance of each class, by its heading in the API reference. A global needs none. */
const INSTANCES: Record<string, string> = {
  Cluster: 'spark.cluster',
  DataFrameReader: 'spark.read',
  StreamReader: 'spark.readStream',
  Database: 'spark.db',
  Catalog: 'spark.catalog',
  RuntimeConfig: 'spark.conf',
  TableStorage: 'spark.storage',
  DataFrame: 'df',
  Column: "F.col('a')",
  GroupedData: "df.groupBy('a')",
  MissingValues: 'df.na',
  DataFrameStatFunctions: 'df.stat',
  UDFRegistration: 'spark.udf',
  DataFrameWriter: 'df.write',
  RDD: 'rdd',
  Broadcast: 'sc.broadcast(1)',
  Accumulator: 'sc.accumulator(0)',
  'Graph objects': 'graph',
  GraphWriter: 'graph.write',
  GraphView: 'graph.view()',
  TeachingView: 'graph.viewPartitions()',
  SampleReport: 'await graph.sampleReport(0.5)',
  FactorModel: 'model',
  RecommenderModel: 'await Recommender.popularity(ratings)',
  ChosenModel: 'await Recommender.fit(ratings)',
  UserView: 'model.foldIn([{ item: 1, rating: 5 }])',
  'RealtimeRecommender objects': 'RealtimeRecommender.from({ model })',
  Stream: 'stream',
  PushStream: 'spark.readStream.push()',
  StreamingQuery: 'const query = stream.foreachBatch(() => {}).start(); await query.stop(); query',
  Collection: 'collection',
  Cursor: 'collection.aggregate([])',
  FindCursor: 'collection.find()',
  Study: 'await spark.tune({ data: ratings, grid: { x: [1] }, run: () => 1 })',
  Forecast: 'await spark.forecast({ data: spark.range(10_000), run: (sample) => sample.count() })',
};

export function codeFor(heading: string): string {
  return INSTANCES[heading] ?? heading;
}

/** Runs cells that see the API and a small DataFrame, RDD, graph, model, stream and collection. */
export async function cellsWithObjects({ session }: ReturnType<typeof useSpark>) {
  const run = cellRunner(createApi(session));
  await run(VARIABLES);
  return run;
}
