import { expect, test } from 'vitest';
import { indexManual } from '../../src/ui/guides/manual-search.ts';
import { manualPages } from '../../tooling/manual.ts';

const search = indexManual(await manualPages());

test.each([
  ['spark.read.csv', 'DataFrameReader.csv'],
  ["await spark.read.json('a.json')", 'DataFrameReader.json'],
  ['spark.read.parq', 'DataFrameReader.parquet'],
  ['df.write.csv', 'DataFrameWriter.csv'],
  ['ratings.write.parquet', 'DataFrameWriter.parquet'],
  ['df.filter', 'DataFrame.filter'],
  ['rdd.map', 'RDD.map'],
  ['spark.sql', 'spark.sql'],
  ['F.sum', 'F.sum'],
  ["spark.db.collection('a').find", 'Collection.find'],
  ['spark.readStream.replay', 'StreamReader.replay'],
  ['Graph.fromEdges', 'Graph.fromEdges'],
  ['g.pageRank', 'Graph.pageRank'],
])('a search for %s puts its entry in the reference first', (query, heading) => {
  expect(search(query)[0].heading).toBe(heading);
});
