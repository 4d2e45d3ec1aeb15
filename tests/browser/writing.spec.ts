import { expect, test } from './support/app.ts';

test('a folder is one file that can be appended to and read, and a large write spills to the disk', async ({
  app,
  page,
}) => {
  await app.openCells(
    `const sales = spark.range(6).selectExpr('id', '2020 + id % 2 AS year')
await sales.write.partitionBy('year').parquet('sales')
await sales.write.mode('append').partitionBy('year').parquet('sales', { compression: 'zstd' })
await sales.limit(1).write.mode('overwrite').option('partitionOverwriteMode', 'dynamic').partitionBy('year').parquet('sales')
console.log((await spark.read.parquet('sales').collect()).map(({ id, year }) => id + '/' + year).join(' '))`,
    `await spark.range(0, 1000, 1, 4).write.csv('ids.csv.gz')
await spark.range(1000, 2000, 1, 3).write.mode('append').csv('ids.csv.gz')
console.log((await spark.read.csv('ids.csv.gz').selectExpr('sum(id) AS n').first()).n)`,
    `await spark.range(0, 40000, 1, 8).selectExpr('id', "repeat('x', 1000) AS text").write.csv('large.csv')
await spark.range(0, 40000, 1, 8).selectExpr('1 DIV (39999 - id)').write.csv('large.csv').catch(() => console.log('failed'))`,
    `console.log((await spark.read.csv('large.csv').selectExpr('sum(id + length(text)) AS n').first()).n)`,
  );
  await app.runAll();
  await expect(app.output(1)).toHaveText('0/2020 1/2021 3/2021 5/2021 1/2021 3/2021 5/2021');
  await expect(app.output(2)).toHaveText('1999000');
  await expect(app.output(3)).toHaveText('failed');
  await expect(app.output(4)).toHaveText('839980000');
  await app.button('Files').click();
  await expect(page.getByRole('list', { name: 'Your files' }).getByRole('listitem')).toHaveText([
    /^ids/,
    /^large/,
    /^sales/,
  ]);
  const databases = await page.evaluate(async () => (await indexedDB.databases()).map(({ name }) => name));
  expect(databases.filter((name) => name?.includes('draft'))).toEqual([]);
});
