import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from './support/app.ts';

function writeTree(folder: string, files: Record<string, string | Uint8Array>): string {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

const print = (table: string) =>
  `console.log(JSON.stringify((await ${table}.collect()).map((row) => Object.values(row))))`;

test('dropped folders are read by their keys and by patterns, and a Delta table is refused', async ({
  app,
  page,
}, info) => {
  const disk = writeTree(info.outputPath('disk'), {
    'sales/year=2023/city=a%2Fb/part-0.csv': 'n\n1\n',
    'sales/year=2024/city=__HIVE_DEFAULT_PARTITION__/part-0.csv': 'n\n2\n',
    'sales/_SUCCESS': '',
    'lake/_delta_log/00000000000000000000.json': '{}',
    'lake/k=1/part-0.csv': 'n\n1\n',
    'day-1.csv': 'n\n1\n',
  });
  await app.openCells(
    print(`spark.read.csv('sales')`),
    print(`spark.read.csv(['day-*.csv', 'sales/*=2024/*/*.csv'])`),
    `console.log(await spark.read.text('samples/flights/*.csv', { wholetext: true }).count(), 'lake', 'day-1.csv', 'day-2.csv')`,
    print(`spark.read.csv('lake/k=*')`),
  );
  await app.drop(...['sales', 'lake', 'day-1.csv'].map((name) => join(disk, name)));
  await app.button('Files').click();
  await expect(page.getByRole('button', { name: /^sales/ }).first()).toBeVisible();
  await app.runAll();
  await expect(app.output(1)).toHaveText('[[1,2023,"a/b"],[2,2024,null]]');
  await expect(app.output(2)).toContainText('[[1],[2]]');
  await expect(app.output(3)).toContainText('2 lake');
  await expect(app.output(4)).toContainText('"lake", which is a Delta Lake table');

  await app.addFile('day-2.csv', 'n\n3\n');
  await expect(app.cell(2)).toContainText(/stale/i);
  await expect(app.cell(1)).not.toContainText(/stale/i);
  await app.runCell(2);
  await expect(app.output(2)).toContainText('[[1],[3],[2]]');
});

test('gzip files of many members are read, whether or not they fit', async ({ app, page }) => {
  const member = gzipSync(Array.from({ length: 1024 }, (_, i) => `${i % 10},${'x'.repeat(1021)}\n`).join(''));
  const sumOf = (name: string) => print(`spark.read.csv('${name}').selectExpr('count(*)', 'sum(_c0)')`);
  await app.openCells(`await spark.configure({ memory: '128m' })`, sumOf('2.gz'), sumOf('200.gz'));
  const files = [2, 200].map((count) => ({
    name: `${count}.gz`,
    mimeType: 'application/gzip',
    buffer: Buffer.concat(Array.from({ length: count }, () => member)),
  }));
  await page.getByLabel('Add files').setInputFiles(files);
  await app.runAll();
  await expect(app.output(2)).toContainText(`[[2048,${2 * 4596}]]`);
  await expect(app.output(3)).toContainText(`[[204800,${200 * 4596}]]`);
});
