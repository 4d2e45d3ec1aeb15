import { describe, expect, test } from 'vitest';
import { maxArgumentsOf, type ApiFunction } from '../../../src/api/guard/arity.ts';
import { useNotebook } from '../../support/notebook.ts';

const notebook = useNotebook();
await notebook.run(`
  const df = spark.createDataFrame([{ age: 1.26, name: 'a' }]);
  const edges = [[1, 2, 1], [2, 1, 2], [2, 3, 4], [2, 3, 8], [3, 4, 0], [4, 5, 0], [5, 3, 0], [5, 6, 0]];
  const graph = Graph.fromEdges(spark.createDataFrame(edges, ['src', 'dst', 'weight']));
  const pairsOf = async (g) => (await g.edges.collect()).map(({ src, dst }) => src + '>' + dst).sort().join(' ');
  const rdd = sc.parallelize([2, 1]);
  await df.write.parquet('people.parquet');`);

const textOf = async (source: string): Promise<string> => (await notebook.append(source)).text;

test.each([
  ['() => (1, 2)', 0],
  ['a => f(a, 1)', 1],
  ['async (a, { b, ...c } = {}, d = `${[1, 2]})`, e = /[,)]/,) => 1', 4],
  ['({ async m(a, b = (1, 2)) {} }).m', 2],
  ['function (a, ...b) {}', Infinity],
])('%s takes %d arguments', (source, count) => {
  // oxlint-disable-next-line no-eval -- the test's own build would reformat the function
  expect(maxArgumentsOf((0, eval)(`(${source})`) as ApiFunction)).toBe(count);
});

describe('an argument that would be ignored is refused', () => {
  test.each([
    ["graph.simplify({ merge: 'sum' })", /simplify takes no arguments, but it was given { merge }\. .*groupEdges/],
    ['graph.toUndirected({ reciprocal: true })', /given { reciprocal }\. .*graph\.mask/],
    ["F.round('age', 1, 2)", 'F.round takes at most 2 arguments, but it was also given 2.'],
    ["const { sqrt } = F; sqrt('age', 1)", 'F.sqrt takes at most 1 argument'],
    ["const { sum } = F; sum('age', 0)", 'F.sum takes at most 1 argument'],
    ["F.first('age', { ignoreNulls: false })", 'ignoreNulls of F.first must be true or false'],
    ['df.sample(false, 0.5, 42)', 'Give the fraction first'],
    ["spark.sql(`SELECT ':name'`, { name: 'a' })", 'does not use the parameter "name"'],
    ["Plot.dot(df, { x: 'age' }, { fill: 'red' })", 'Plot.dot takes at most 2 arguments'],
    ['Plot.plot({ marks: [] }, { width: 300 })', 'Plot.plot takes at most 1 argument'],
    ['Plot.dot([]).plot({}, { width: 300 })', 'plot takes at most 1 argument'],
    ["Plot.dot(df, 'age')", 'options of Plot.dot must be an object'],
    ["Plot.dot(df, { x: F.col('age') })", 'Plot cannot take a column for x'],
    ["['people.parquet'].map(spark.read.parquet)", 'parquet is a method, and was called without its object'],
    ['rdd.sample(0.5, {}, 7)', 'sample takes at most 2 arguments'],
    ['spark.readStream.push().window({ duration: 4 }, 2)', 'window takes at most 1 argument'],
    ['spark.storage.repair({}, { acceptLoss: true })', 'storage.repair takes at most 1 argument'],
    ["graph.pageRank(new Map([['tol', 1]]))", 'pageRank takes an object of options'],
    ['spark.read.options(true)', 'must be an object'],
    ["df.na.fill({ age: 0 }, { subset: 'name' })", 'subset of na.fill has no effect'],
    ["df.na.drop({ how: 'all', thresh: 1 })", 'how of na.drop has no effect'],
    ['rdd.sortBy((x) => x, { numPartitions: 2 }, 3)', 'numPartitions of sortBy has no effect'],
    ['graph.betweenness({ seed: 1 })', 'seed of betweenness has no effect'],
    ['spark.readStream.push().window({ duration: 4, lateness: 1 })', 'lateness of window has no effect'],
    ["ALS.fit(graph.edges.toDF('user', 'item', 'rating'), { alpha: 40 })", 'alpha of ALS.fit has no effect'],
    ['Recommender.splitByUser(df, { latest: true, seed: 1 })', 'seed of Recommender.splitByUser has no effect'],
    ['RealtimeRecommender.from({ similarities: df, minRatings: 1 })', 'minRatings of RealtimeRecommender.from has no'],
    ["spark.db.collection('c').findOne({}, { limit: 2 })", 'limit of findOne has no effect'],
    ["spark.db.collection('c').bulkWrite([{ deleteOne: { filter: {}, hint: 'a' } }])", 'has no option "hint"'],
    ["spark.read.csv('a.csv', { sep: ';', delimiter: ',' })", 'delimiter of spark.read.csv has no effect'],
    ["spark.read.graph('a.csv', { id: 'key' })", 'id of spark.read.graph has no effect'],
    ["spark.read.format('json').csv('a.csv')", "format('json') has no effect"],
    ["df.write.format('csv').saveAsTable('t')", "format('csv') has no effect"],
    ["spark.read.load('people.parquet', { header: false })", /header of .*people.parquet has no effect/],
    ["spark.read.parquet('people.parquet', { encoding: 'windows-1252' })", /encoding of .* has no effect/],
  ])('%s', async (source, message) => {
    const { text, error, id } = await notebook.append(`\n${source}`);
    expect(text).toMatch(message);
    expect(error!.details.site).toEqual({ cell: id, line: 2 });
  });
});

describe('what is taken has its effect', () => {
  test('alpha, on data with no ratings, where ALS is implicit unasked', async () => {
    const score = async (options: string) =>
      textOf(`(await ALS.fit(graph.edges.select('src', 'dst').toDF('user', 'item'), { ${options} })).predict(1, 2)`);
    expect(await score('alpha: 40')).toBe(await score('alpha: 40, implicitPrefs: true'));
    expect(await score('alpha: 40')).not.toBe(await score(''));
  });

  test.each([
    ["pairsOf(graph.largestComponent({ mode: 'strong' }))", '3>4 4>5 5>3'],
    ["pairsOf(graph.subgraph({ vertices: (v) => v.id < 5 }).largestComponent({ mode: 'strong' }))", '1>2 2>1'],
    ['pairsOf(graph.mask(graph.reverse()).toUndirected().simplify())', '1>2'],
    ['rdd.sortBy((x) => x, { ascending: false }, 2).getNumPartitions()', '2'],
    ['df.limit(1, undefined).count()', '1'],
    ["['age', 'name'].map(F.col).join()", 'age,name'],
    ["['age', 'age'].map(F.round).join()", 'round(age, 0),round(age, 0)'],
    ["Array.from(new Set(['age', 'name']), F.col).join()", 'age,name'],
    ["Array.from(['age', 'age'], F.round).join()", 'round(age, 0),round(age, 0)'],
    ["['age', 'name']?.map?.(df.col.bind(df)).join()", 'age,name'],
    ["((f) => ['age', 'age'].flatMap(f))(F.round).join()", 'round(age, 0),round(age, 0)'],
    ["['1', '1'].map((0, parseInt)).join()", '1,NaN'],
    ["String(F.col('age').isin(5, 0, [5]))", '(age IN (5, 0, 5))'],
    ['display(5, 0, [5])', '5\n0\n[ 5 ]'],
    ['Plot.marks([[1], [2]].map(Plot.ruleY))', '[plot]'],
    ["['age', 'name'].map(df.col, df).join()", 'age,name'],
    ["String(['age', 'name'].reduce(F.nvl))", 'nvl(age, name)'],
    ['[df, df].forEach(display)', '[table]\n[table]'],
    ["new Map([['a', df]]).forEach(display)", '[table]'],
  ])('%s', async (source, text) => expect(await textOf(source)).toBe(text));
});

describe("a name of Spark's says what to write", () => {
  test.each([
    ['df.toPandas()', 'await df.collect()'],
    ['df.fillna(0)', 'df.na.fill(0)'],
    ["df.groupby('name')", 'DataFrame.groupby is spelled groupBy'],
    ['const { dtypes } = df', 'await df.schema()'],
    ['df.age', 'write df.col("age")'],
    ["df.older = F.col('age')", "df.withColumn('older', column)"],
    ['rdd.length', 'Await count()'],
    ['const lookup = sc.broadcast({ 1: 2 }); rdd.map((x) => lookup[x]).collect()', 'Its data is in its value'],
    ['df.selct', 'Did you mean "select"?'],
    ['df.columns.length', 'call it: columns()'],
    ['df.distinct.count()', 'call it: distinct()'],
    ['graph.numVertices > 3', 'call it: numVertices()'],
    ['df.columns', 'call it: columns()'],
    ['spark.version', "Kindling lacks Spark's spark.version"],
    ['spark.db.users', 'spark.db.collection("users")'],
    ["F.xpath('name')", "Kindling lacks Spark's F.xpath."],
    ['new ALS({ rank: 5 })', /ALS is not a constructor.*ALS\.fit/],
    ['Graph(df, df)', 'Graph.fromEdges'],
    ['SparkSession.builder', 'ready in every cell'],
    ["col('age')", 'write F.col.'],
    ['const users = []; user', /Did you mean "users"\?/],
    ['StructType([])', "'id BIGINT, name STRING'"],
    ['from pyspark.sql import SparkSession', 'A cell cannot import'],
    ['import pyspark\ndf', 'A cell cannot import'],
    ['import pyspark.sql.functions as F', 'A cell cannot import'],
    ['import org.apache.spark.graphx._', 'A cell cannot import'],
  ])('%s', async (source, message) => expect(await textOf(source)).toMatch(message));

  test.each([
    ['await df', '[table]'],
    ['console.log(df)', '[table]'],
    ["console.log('of', df, [graph, rdd])", 'of DataFrame {} [ Graph {}, RDD {} ]'],
    ["JSON.stringify([rdd, 'toPandas' in df, graph instanceof Graph])", '[{},false,true]'],
    ['rdd.map((x) => F.col(x)).count()', /it uses "F", which works only in the notebook/],
    ['rdd.map(F.col).count()', /it works only in the notebook/],
    [
      '[RealtimeRecommender.from({ similarities: df }), df].map((x) => x instanceof RealtimeRecommender)',
      '[ true, false ]',
    ],
    ['ALS', /fit: \[Function: fit\]/],
  ])('values can still be inspected: %s', async (source, text) => expect(await textOf(source)).toMatch(text));
});
