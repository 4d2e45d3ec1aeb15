import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { sharedData } from '../support/shared-data.ts';
import { useSpark } from '../support/spark.ts';

const { spark } = useSpark();
const jsonAt = (path) => JSON.parse(readFileSync(sharedData(path), 'utf8'));
const entries = Object.entries(jsonAt('formats/expected.json'));
const entriesIn = (test) => entries.filter(([path]) => test(path));
const isTable = (path) => /^(csv-spectrum|parquet)/.test(path);
const asText = (rows) =>
  rows.map((row) => Object.values(row).map((value) => (value === null ? '' : String(value as string))));

test.each(entriesIn((path) => path.startsWith('csv-spectrum')))('%s has the published fields', async (path, facts) => {
  const table = spark.read.csv(sharedData(`formats/${path}`));
  expect(await table.columns()).toEqual(facts.columns);
  expect(asText(await table.collect())).toEqual(asText(jsonAt(`formats/${facts.expected}`)));
});

describe('Parquet', () => {
  const parquet = (name) => spark.read.parquet(sharedData(`formats/parquet/${name}.parquet`));

  test.each(entriesIn((path) => path.startsWith('parquet')))(
    '%s has the rows, columns and nulls that pyarrow finds',
    async (path, facts) => {
      const table = spark.read.parquet(sharedData(`formats/${path}`));
      const rows = await table.collect();
      const nulls = rows.flatMap(Object.values).filter((value) => value === null).length;
      expect({ rows: rows.length, columns: await table.columns(), nulls }).toEqual({
        rows: facts.rows,
        columns: facts.columns,
        nulls: facts.nulls,
      });
    },
  );

  test('delta-encoded values are those of the published CSV', async () => {
    const expected = spark.read.csv(sharedData('formats/parquet/delta_encoding_required_column_expect.csv'), {
      inferSchema: false,
    });
    expect(asText(await parquet('delta_encoding_required_column').collect())).toEqual(asText(await expected.collect()));
  });

  test("Impala's timestamps and unannotated strings are read", async () => {
    const [first] = await parquet('alltypes_plain').take(1);
    expect(first).toMatchObject({
      id: 4,
      bool_col: true,
      date_string_col: '03/01/09',
      timestamp_col: new Date('2009-03-01'),
    });
  });
});

test.each(entriesIn((path) => !isTable(path)))('%s has the counts of a direct count', async (path, facts) => {
  const options = path.startsWith('gephi-csv')
    ? { vertices: sharedData(`formats/${path.replace('edges', 'nodes')}`) }
    : {};
  const graph = spark.read.graph(sharedData(`formats/${path}`), options);
  const [edges, directed] = [await graph.edges.collect(), await graph.isDirected()];
  const pairs = edges.map(({ src, dst }) => (directed ? [src, dst] : [src, dst].map(String).sort()).join('\n'));
  const components = await graph.connectedComponents().vertices.collect();
  expect(facts).toMatchObject({
    vertices: await graph.numVertices(),
    edges: edges.length,
    directed,
    distinctEdges: new Set(pairs).size,
    selfLoops: edges.filter(({ src, dst }) => src === dst).length,
    weakComponents: new Set(components.map(({ component }) => component)).size,
  });
});

test.each([
  ['Wiki-Vote', 7115, 103_689],
  ['p2p-Gnutella08', 6301, 20_777],
  ['p2p-Gnutella31', 62_586, 147_892],
  ['CA-GrQc', 5242, 28_980],
  ['Email-Enron', 36_692, 367_662],
  ['facebook_combined', 4039, 88_234],
])("%s has SNAP's counts", async (name, vertices, edges) => {
  const graph = spark.read.graph(sharedData(`snap/${name}.txt`));
  expect([await graph.numVertices(), await graph.numEdges()]).toEqual([vertices, edges]);
});

test.each([
  ['ml-latest-small/ratings.csv', 100_836, 610, 9724, { user: 1, item: 1, rating: 4, timestamp: 964982703 }],
  [
    'movietweetings-100k/ratings.dat',
    100_000,
    16_554,
    10_506,
    { user: 1, item: '1074638', rating: 7, timestamp: 1365029107 },
  ],
  ['lastfm-2k/user_artists.dat', 92_834, 1892, 17_632, { user: 2, item: 51, rating: 13883 }],
  ['spark/sample_movielens_ratings.txt', 1501, 30, 100, { user: 0, item: 2, rating: 3, timestamp: 1424380312 }],
])('%s has its published counts', async (path, ratings, users, items, first) => {
  const rows = await spark.read.ratings(sharedData(path)).collect();
  const distinct = (column) => new Set(rows.map((row) => row[column])).size;
  expect([rows.length, distinct('user'), distinct('item'), rows[0]]).toEqual([ratings, users, items, first]);
});

test.each([
  ['ml-latest-small/movies.csv', 9742, 3],
  ['ml-latest-small/tags.csv', 3683, 4],
  ['ml-latest-small/links.csv', 9742, 3],
  ['movietweetings-100k/movies.dat', 10_506, 3],
  ['lastfm-2k/artists.dat', 17_632, 4],
  ['lastfm-2k/user_friends.dat', 25_434, 2],
])('%s loads whole', async (path, rows, columns) => {
  const table = spark.read.csv(sharedData(path));
  expect([await table.count(), (await table.columns()).length]).toEqual([rows, columns]);
});
