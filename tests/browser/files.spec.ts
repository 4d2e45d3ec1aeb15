import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, test } from './support/app.ts';

const count = (page, name) => page.getByRole('dialog').getByRole('group', { name, exact: true }).locator('dd');

async function downloaded(page, click) {
  const [download] = await Promise.all([page.waitForEvent('download'), click()]);
  return readFile(await download.path(), 'utf8');
}

test('the import view counts, takes corrections, and gives a cell that ranks the graph', async ({ app, page }) => {
  await app.openMarkdown('# Mine\n');
  await app.addFile('it\'s "${x}".csv', 'Boss`;Worker"\';Hours\nann;bo;1,5\nann;bo;2\nbo;cy;3\ncy;cy;1\noops\n');
  const dialog = page.getByRole('dialog');
  await expect(dialog.getByRole('alert')).toContainText('line 6: this row has 1 field');
  await expect(app.button('Add cell and run')).toBeDisabled();
  await app.button('Skip bad rows').click();
  await dialog.getByRole('radio', { name: 'Graph' }).check();
  for (const [name, value] of Object.entries({ edges: 4, vertices: 3, loops: 1, duplicates: 1 })) {
    await expect(count(page, name)).toHaveText(`${value}`);
  }
  await expect(dialog.getByRole('status')).toContainText('Line 6');
  await dialog.getByLabel('Source').selectOption('Worker"\'');
  await expect(dialog.getByRole('row').nth(1)).toContainText(/bo\s*ann\s*1.5/);
  await app.button('Add cell and run').click();
  const cell = app.cells.last();
  await expect(cell.getByRole('row').nth(1)).toContainText('ann');
  await expect(cell.locator('svg [aria-label=bar] rect')).toHaveCount(3);
  await expect(cell.getByRole('application', { name: /^Graph: / })).toBeVisible();
  await app.idle();
});

test('ratings give a cell with an error measure and recommendations', async ({ app, page }) => {
  await app.openMarkdown('# Mine\n');
  const rows = Array.from({ length: 600 }, (_, i) => `u${i % 30}::0${(i * 7) % 41}::${(i % 5) + 1}\n`);
  await app.addFile('seen.dat', rows.join(''));
  await expect(count(page, 'users')).toHaveText('30');
  await expect(count(page, 'items')).toHaveText('41');
  await app.button('Add cell and run').click();
  await expect(app.cells.last().getByText(/^Test RMSE: \d\.\d+\s+Recommendations for user u0:/)).toBeVisible();
  await expect(app.cells.last().getByRole('group', { name: 'Table' }).getByRole('row')).toHaveCount(11);
});

test('files outlive a reload, make their readers stale when replaced, and can be removed', async ({ app, page }) => {
  await app.openCells("console.log('rows:', await spark.read.csv('t.csv').count())", '1 + 1');
  await app.addFile('t.csv', 'x\n1\n2\n');
  await app.button('Files').click();
  const listed = page.getByRole('list', { name: 'Your files' });
  await expect(listed).toHaveText(/^t.csv6 (B|bytes)$/);
  await page.reload();
  await app.runAll();
  await expect(app.cells.first()).toContainText('rows: 2');

  await app.addFile('t.csv', 'x\n123\n');
  await app.button('Replace').click();
  await expect(app.cells.first()).toContainText(/stale/i);
  await expect(app.cells.last()).not.toContainText(/stale/i);
  await app.runAll();
  await expect(app.cells.first()).toContainText('rows: 1');

  await app.button('Files').click();
  await app.button('Remove t.csv').click();
  await app.button('Remove').click();
  await expect(listed).toBeHidden();
  await app.runAll();
  await expect(app.cells.first()).toContainText('There is no file "t.csv"');
});

test('a cell reaches a server only with consent, which is asked once', async ({ app, page }) => {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    requests.push(request.url!);
    response.writeHead(200, { 'Access-Control-Allow-Origin': '*' }).end('source,target\n1,2\n');
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  try {
    await app.openCells(`for (const n of ['a', 'b']) console.log(n, await spark.read.csv('${origin}/' + n).count())`);
    await app.button('Run all').click();
    await expect(page.getByRole('dialog')).toContainText(`${origin}/a`);
    await app.button('Don’t allow').click();
    await expect(app.cells.first()).toContainText('was not allowed');
    expect(requests).toEqual([]);

    await page.reload();
    await app.button('Run all').click();
    await app.button('Allow').click();
    await expect(app.cells.first()).toContainText(/a 1\s+b 1/);

    await app.button('Files').click();
    await app.button('From a URL').click();
    await page.getByLabel('Address').fill(`${origin}/my%20edges.csv`);
    await app.button('Download and add').click();
    await expect(page.getByRole('dialog', { name: 'my edges.csv' })).toContainText('vertices');
    expect(requests).toEqual(['/a', '/b', '/my%20edges.csv']);
  } finally {
    server.close();
  }
});

test('downloads hold no formula for a spreadsheet, unless the exact file is asked for', async ({ app, page }) => {
  await app.openCells(`const data = spark.createDataFrame([{ '=a': '=1+1', n: -2 }, { '=a': 'x"=y', n: 3 }]);
await data.write.csv('out.csv');
await data.write.parquet('out.parquet');
spark.read.parquet('out.parquet')`);
  await app.runAll();
  const shown = await downloaded(page, () => app.button('Download').click());
  expect(shown).toBe('\uFEFF"\'=a","n"\r\n"\'=1+1",-2\r\n"x""=y",3\r\n');

  await app.button('Files').click();
  await app.button('Download out.csv').click();
  const safe = await downloaded(page, () => app.button('Safe for a spreadsheet').click());
  expect(safe).toBe('"\'=a",n\n"\'=1+1",-2\n"x""=y",3\n');
  await app.button('Download out.csv').click();
  expect(await downloaded(page, () => app.button('Unchanged, for a program').click())).toBe(safe.replaceAll("'", ''));
});
