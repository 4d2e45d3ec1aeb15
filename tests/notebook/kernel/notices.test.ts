import { expect, test } from 'vitest';
import { useNotebook } from '../../support/notebook.ts';

const notebook = useNotebook();

test('a remark on a file is shown once in a cell, however many of its jobs read the file', async () => {
  notebook.addFile('t.csv', 'a,b\n1,2\n3\n');
  const [cell] = await notebook.run("const t = spark.read.csv('t.csv', { mode: 'dropmalformed' }); await t.count(); t");
  expect(cell.outputs.filter(({ kind }) => kind === 'notice')).toHaveLength(1);
});
