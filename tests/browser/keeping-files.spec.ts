import { expectAccessible } from './support/accessibility.ts';
import { App, expect, test, writeFolder } from './support/app.ts';
import { listen } from './support/static-server.ts';
import { LESSON_ADDRESS, lesson, publishLesson } from './support/stored-work.ts';

const fence = (source: string, tag = 'ts') => `\`\`\`${tag}\n${source}\n\`\`\`\n`;
const valuesIn = (...names: string[]) =>
  `for (const name of ${JSON.stringify(names)}) console.log(name, (await spark.read.csv(name).collect()).map(({ n }) => n).join())`;

test('a file is replaced only when the user says so, from the disk or from a URL', async ({ app, page }) => {
  await app.openCells(valuesIn('export.csv', 'export_2.csv'));
  await app.button('Files').click();
  const files = page.getByRole('list', { name: 'Your files' }).getByRole('listitem');
  const question = page.getByRole('dialog', { name: 'export.csv is already here' });
  await app.addFile('export.csv', 'n\n1\n');
  // The same contents are no reason to ask.
  await app.addFile('export.csv', 'n\n1\n');
  await app.addFile('export.csv', 'n\n2\n');
  await expect(question).toContainText('is added as export_2.csv');
  await expectAccessible(page);
  await page.keyboard.press('Escape');
  await expect(question).toBeHidden();
  await app.addFile('export.csv', 'n\n3\n');
  await app.button('Keep both').click();
  await expect(files).toHaveText([/^export/, /^export/]);

  let slow = 'not asked for';
  const host = await listen(({ url }, response) => {
    response.writeHead(200, { 'Access-Control-Allow-Origin': '*' }).write('n\n4\n');
    if (url.startsWith('/quick')) return void response.end();
    slow = 'open';
    response.on('close', () => (slow = 'closed'));
  });
  async function download(path: string) {
    await app.button('From a URL').click();
    await page.getByLabel('Address').fill(host.url + path);
    await app.button('Download and add').click();
  }
  await download('slow/export.csv');
  await expect.poll(() => slow).toBe('open');
  await page.keyboard.press('Escape');
  // A stalled download ends by itself after 30 seconds.
  await expect.poll(() => slow, { timeout: 20_000 }).toBe('closed');
  await download('quick/export.csv');
  await question.getByRole('button', { name: 'Cancel' }).click();
  await host.stop();

  await page.reload();
  await app.runAll();
  await expect(app.output(1)).toHaveText(/export.csv 1\s+export_2.csv 3$/);

  const latin1 = { name: 'old.md', mimeType: 'text/markdown', buffer: Buffer.from('# Café au lait\n', 'latin1') };
  await page.getByLabel('Open notebook').setInputFiles(latin1);
  await expect(page.getByRole('alert').filter({ hasText: 'old.md' })).toContainText('not opened. It is not UTF-8');
});

test('a write keeps to its mode, and fails if it cannot be stored', async ({ app, page }) => {
  const attempts = (...writes: string[]) =>
    `const write = (n, name, options) => spark.createDataFrame([{ n }]).write.csv(name, options).then(() => 'written', (error) => error.message)
${writes.map((args) => `console.log(await write(${args}))`).join('\n')}`;
  await app.openCells(
    attempts(`1, 'out.csv'`, `2, 'out.csv'`, `3, 'out.csv', { mode: 'error' }`, `4, 'mine.csv', { mode: 'overwrite' }`),
  );
  await app.addFile('mine.csv', 'n\n0\n');
  await app.runAll();
  await expect(app.output(1)).toHaveText(
    /^written\s+written\s+"out.csv" already exists.*\s+"mine.csv" is a file that you added/,
  );

  await app.openCells(
    attempts(`5, 'out.csv'`, `6, 'out.csv', { mode: 'error' }`),
    valuesIn('out.csv', 'mine.csv'),
    `console.log(await write(7, 'out.csv', { mode: 'overwrite' }))`,
    `await spark.createDataFrame([{ n: 8 }]).write.csv('out.csv')`,
  );
  for (const cell of [1, 2, 3]) await app.runCell(cell);
  await expect(app.output(3)).toHaveText('written');
  await expect(app.output(1)).toHaveText(/^"out.csv" was written by another notebook.*\s+"out.csv" already exists/);
  await expect(app.output(2)).toHaveText(/out.csv 2\s+mine.csv 0$/);

  await page.evaluate(() => {
    const { put } = Object.getOwnPropertyDescriptors(IDBObjectStore.prototype);
    IDBObjectStore.prototype.put = function (...args) {
      if (this.name === 'files') throw new DOMException('The disk is full', 'QuotaExceededError');
      return put.value.apply(this, args);
    };
  });
  await app.runCell(4);
  await expect(app.output(4)).toContainText('"out.csv" was not written, since the browser could not store it');
  await app.runCell(2);
  await expect(app.output(2)).toHaveText(/out.csv 7\s+mine.csv 0$/);
});

test('dropped tables get a cell each, and SQL knows them by their names', async ({ app, page }, info) => {
  await app.openMarkdown('# Mine\n');
  const files = {
    'Sales 2024.csv': 'shop,item,amount\nx,tea,3\nx,jam,4\ny,tea,9\n',
    'दुकानें.csv': 'shop,town\nx,Leeds\ny,York\n',
    'torn.csv': 'a,b\n1,x\n2\n',
  };
  const folder = writeFolder(info.outputPath('tables'), files);
  await app.drop(...Object.keys(files).map((name) => `${folder}/${name}`));
  await app.button('Add all 3 cells').click();
  await expect(page.getByRole('dialog', { name: 'torn.csv' })).toContainText('line 3');
  await app.button('Just keep the file').click();
  await expect(app.output(2)).toContainText('York');
  await app.cell(2).press('b');
  await app.editorFocused();
  await page.keyboard.press('Escape');
  await page.keyboard.press('q');
  await app.type(3, "SELECT sum(amount) * 100 FROM sales_2024 JOIN दुकानें USING (shop) WHERE town = 'Leeds'");
  await app.runCell(3);
  await expect(app.output(3)).toContainText('700');
});

test('a dropped backup brings back folders, collections, samples and settings', async ({
  app,
  page,
  browser,
  server,
}, info) => {
  const folderOf = (parent: string, parts: Record<string, string>) =>
    writeFolder(info.outputPath(parent, 'counts.csv'), parts);
  await app.openCells(
    `await spark.storage.configure({ idleSeconds: Infinity })
await spark.db.collection('films').insertOne({ _id: 1, seen: new Date(0) })
await spark.read.csv('counts.csv').write.csv('some.csv')
await spark.read.csv('counts.csv').write.saveAsTable('some')
await spark.range(2).write.csv('whole.csv')`,
  );
  const numbers = Array.from({ length: 200 }, (_, i) => i + 1);
  await app.drop(folderOf('old', { 'part-0-a.csv': `n\n${numbers.join('\n')}\n`, 'part-1-a.csv': 'n\n0\n' }));
  await app.button('Files').click();
  await expect(page.getByRole('list', { name: 'Your files' })).toContainText('2 parts');
  await app.button('Full data').click();
  for (let stop = 0; stop < 3; stop++) await page.getByRole('slider').press('ArrowLeft');
  await page.keyboard.press('Escape');
  await app.runAll();
  await app.button('Storage').click();
  const [download] = await Promise.all([page.waitForEvent('download'), app.button('Download all stored work').click()]);
  const backup = info.outputPath('renamed.zip');
  await download.saveAs(backup);

  const other = new App(await browser.newPage());
  await other.visit(server.url);
  await other.openCells(
    `const count = (name) => spark.read.csv(name).count()
console.log(await count('counts.csv'), await count('counts_restored.csv'), await count('whole.sample-10pct.csv'))
console.log((await spark.storage.configure({})).idleSeconds)
console.log((await spark.db.collection('films.sample-10pct').findOne()).seen.getFullYear() < 1971)`,
    `await spark.read.csv('some_restored.sample-10pct.csv').count()`,
    `await spark.table('some.sample-10pct').count()`,
  );
  await other.drop(folderOf('new', { 'part-0-b.csv': 'n\n7\n' }));
  await other.button('Files').click();
  await expect(other.page.getByRole('list', { name: 'Your files' })).toContainText('1 part');
  await other.addFile('some.sample-10pct.csv', 'n\n-1\n');
  await other.button('Just keep the file').click();
  const dialog = other.page.getByRole('dialog', { name: 'Restore renamed.zip?' });
  for (const outcome of ['Restored 1 table, 1 collection, 1 notebook and 3 files.', 'Already here: 6 items.']) {
    await other.drop(backup);
    await other.button('Restore').click();
    await expect(dialog).toContainText(outcome);
    await other.button('Done').click();
  }
  await other.runCell(3);
  await expect(other.cell(3)).toContainText('From a 10% sample of counts_restored.csv');
  await other.page.reload();
  await other.runAll();
  await expect(other.output(1)).toContainText(/1 201 2\s+Infinity\s+true/);
  await expect(other.cell(2)).toContainText('From a 10% sample of counts_restored.csv');
  await other.page.close();
});

test('a backup that is restored after a fresh start gives the lesson its work and its outputs', async ({
  app,
  page,
  browser,
  server,
}, info) => {
  const link = `${server.url}#open=${LESSON_ADDRESS}`;
  const other = new App(await browser.newPage());
  async function openLesson(tab: App) {
    await publishLesson(tab.page, lesson('First', 'blank'));
    await tab.visit(link);
    await expect(tab.cell(1)).toContainText('/blank/');
  }
  await openLesson(app);
  await app.type(
    1,
    "await spark.db.collection('films').insertOne({}); await spark.range(2).write.csv('out.csv'); 'mine'",
  );
  await app.runAll();
  await app.button('Storage').click();
  const [download] = await Promise.all([page.waitForEvent('download'), app.button('Download all stored work').click()]);
  await download.saveAs(info.outputPath('backup.zip'));

  await openLesson(other);
  await other.openCells(
    "await spark.db.collection('films').countDocuments()",
    "await spark.range(1).write.csv('out.csv')",
  );
  await other.runCell(1);
  await expect(other.output(1)).toHaveText('0');
  await other.drop(info.outputPath('backup.zip'));
  await other.button('Restore').click();
  await expect(other.cell(1)).toHaveAttribute('data-stale', 'true');
  await other.button('Done').click();
  await other.runAll();
  await expect(other.output(1)).toHaveText('1');
  await expect(other.output(2)).toContainText('written by another notebook');

  await other.page.goto(link);
  await expect(other.cell(1)).toContainText('mine');
  await other.runAll();
  await expect(other.output(1)).toContainText('mine');
  await expect(other.cell(1)).toHaveAttribute('data-status', 'done');
  await other.page.close();
});

test("a published notebook's data follows its updates, and is there offline", async ({ app, page, server }) => {
  const week = (intro: string) =>
    `# Week 1\n\n${intro}\n\n${fence(valuesIn('marks.csv'))}\n${fence(valuesIn('unread.csv'))}`;
  let files: Record<string, string> | undefined = {
    'week.md': week('First.'),
    'marks.csv': 'n\n1\n',
    'unread.csv': 'n\n5\n',
  };
  await page.route('**/course/*', (route) =>
    files
      ? route.fulfill({ body: files[route.request().url().split('/').at(-1)] })
      : route.abort('internetdisconnected'),
  );
  await page.goto(`${server.url}#open=course/week.md`);
  await expect(app.cell(1)).toContainText('marks.csv');
  await app.runCell(1);
  await expect(app.output(1)).toHaveText('marks.csv 1');

  files = { 'week.md': week('Second.'), 'marks.csv': 'n\n2\n', 'unread.csv': 'n\n6\n' };
  await app.chooseFromMenu('Check for an update');
  await app.button('Update, and keep my edits').click();
  await expect(app.cell(1)).toContainText(/stale/i);
  await app.runCell(1);
  await expect(app.output(1)).toHaveText('marks.csv 2');

  await test.step('data that changes alone is found too', async () => {
    await app.chooseFromMenu('Check for an update');
    await expect(page.getByText('There is no update')).toBeVisible();
    await expect(app.cell(1)).toHaveAttribute('data-stale', 'false');
    files['marks.csv'] = 'n\n3\n';
    await app.chooseFromMenu('Check for an update');
    await expect(page.getByText('its data has changed')).toBeVisible();
    await expect(app.cell(1)).toHaveAttribute('data-stale', 'true');
    await app.runCell(1);
    await expect(app.output(1)).toHaveText('marks.csv 3');
  });

  const copyOf = (url: string) => page.evaluate(async (at) => (await caches.match(at))?.text(), url);
  await expect.poll(() => copyOf(`${server.url}course/unread.csv`)).toBe('n\n6\n');
  files = undefined;
  await page.reload();
  await app.runAll();
  await expect(app.output(1)).toHaveText('marks.csv 3');
  await expect(app.output(2)).toHaveText('unread.csv 6');
});
