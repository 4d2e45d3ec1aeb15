import { expect, test } from 'vitest';
import { lookAhead } from '../../../src/notebook/sampling/lookahead.ts';

const read = (...sources: string[]) =>
  lookAhead(sources.map((source, i) => ({ id: `c${i}`, kind: 'code', source }))).map(({ reads, mayRedraw }) => [
    reads.map(({ name }) => name),
    mayRedraw,
  ]);

test('finds names through constants, functions and SQL, and leaves out what the notebook makes', () => {
  expect(
    read(
      `const folder = 'in', year = 2024; function links() { return spark.read.csv(\`\${folder}/links-\` + year) }`,
      'not valid (',
      `await links().write.csv('out.csv'); links().createOrReplaceTempView('v'); await links().write.saveAsTable('t')`,
      `spark.read.csv('out.csv'); spark.table('stars'); spark.sql('SELECT * FROM v JOIN t JOIN shops')`,
    ),
  ).toEqual([
    [['in/links-2024'], false],
    [[], false],
    [['in/links-2024'], false],
    [['stars', 'shops'], false],
  ]);
});

test('tells which cells may still call for another sample', () => {
  expect(
    read(`const load = (name) => spark.read.csv(name)`, `load('a.csv')`, 'Graph.fromEdges(df)', 'df.count()'),
  ).toEqual([
    [[], true],
    [['a.csv'], true],
    [[], true],
    [[], false],
  ]);
});
