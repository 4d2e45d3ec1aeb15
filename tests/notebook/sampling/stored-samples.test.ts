import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useNotebook } from '../../support/notebook.ts';
import { addRatings, expectSampleIsKnown, runAt } from '../../support/stored-samples.ts';

const notebook = useNotebook();
addRatings(notebook);

test('a file is known by the data that it was written from', async () => {
  await expectSampleIsKnown(notebook, 'parquet');
});

test('a name without a record is believed, and what is written from it at full size is a sample too', async () => {
  notebook.addFile('old.sample-20pct.csv', 'id\n1\n2\n3');
  const found = await runAt(
    notebook,
    1,
    `await spark.read.csv('old.sample-20pct.csv').write.json('copy.json'); return tune(spark.read.json('copy.json'))`,
  );
  expect(found).toMatchObject({ sample: { fraction: 0.2 }, mark: { fraction: 0.2 } });
  expect(found.rounds.at(-1)).toEqual([0.2, 3]);
  expect(['copy.json', 'copy.sample-20pct.json'].map((name) => existsSync(join(notebook.folder, name)))).toEqual([
    false,
    true,
  ]);
});
