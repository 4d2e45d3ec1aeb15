import { expect, test } from 'vitest';
import type { Cell } from '../../../src/notebook/cell.ts';
import { planImports } from '../../../src/ui/files/plan-imports.ts';
import { variableFor } from '../../../src/ui/files/variable-name.ts';
import { withFileSuffix } from '../../../src/ui/persistence/file-copies.ts';

const cells: Cell[] = [
  { id: 'a', kind: 'code', source: "const [films] = []; films.createOrReplaceTempView('Shops'); // towns" },
  { id: 'b', kind: 'sql', source: 'SELECT 1', name: 'films_2' },
  { id: 'c', kind: 'code', source: 'const (' },
];

test.each([
  ['Sales 2024 (final).csv.gz', 'sales_2024_final'],
  ['data/towns.parquet', 'towns'],
  ['2024.csv', 'data_2024'],
  ['Städte.csv', 'städte'],
  ['😀.csv', 'data'],
  ["x'); evil('.csv", 'x_evil'],
  ['export.csv', 'export_data'],
  ['await.csv', 'await_data'],
  ['values.csv', 'values_data'],
  ['input.csv', 'input_data'],
  ['train.csv', 'train_data'],
  ['films.csv', 'films_3'],
  ['shops.csv', 'shops_2'],
])('the variable for %s is %s', (file, variable) => {
  expect(variableFor(file, cells, ['train'])).toBe(variable);
});

test.each([
  ['a.csv.gz', 'a_2.csv.gz'],
  ['v1.2/out', 'v1.2/out_2'],
  ['best.sample-0.5pct.csv', 'best_2.sample-0.5pct.csv'],
])('a copy of %s is %s', (name, copy) => {
  expect(withFileSuffix(name, '_2')).toBe(copy);
});

test("each file gets an import, and only a graph's vertices go with another", () => {
  expect(planImports(['nodes.csv', 'roads.csv'])).toEqual([{ name: 'roads.csv', vertices: 'nodes.csv' }]);
  expect(planImports(['sales.csv', 'nodes.csv', 'edges.csv', 'README.txt'])).toEqual([
    { name: 'sales.csv' },
    { name: 'edges.csv', vertices: 'nodes.csv' },
  ]);
  expect(planImports(['a.csv', 'b.csv', 'nodes.csv'])).toEqual([
    { name: 'a.csv' },
    { name: 'b.csv' },
    { name: 'nodes.csv' },
  ]);
});
