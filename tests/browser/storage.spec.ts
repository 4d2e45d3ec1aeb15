import AxeBuilder from '@axe-core/playwright';
import type { Page } from '@playwright/test';
import { App, expect, test } from './support/app.ts';
import { visitOrigin } from './support/browser-storage.ts';

const READ = `await spark.cluster.dropKeptResults()
const [{ n, total }] = await spark.sql('SELECT count(*) AS n, sum(id) AS total FROM t').collect()
console.log(n + ' rows, total ' + total)`;

const save = (rows: number) => `await spark.range(${rows}).write.mode('overwrite').saveAsTable('t')`;

async function openPanel(app: App) {
  await app.button('Storage').click();
  return app.page.getByRole('complementary', { name: 'Storage' });
}

/** The names of the pieces in the private file system, found without the app's help. */
function piecesIn(page: Page) {
  return page.evaluate(async () => {
    const nodes = await (await navigator.storage.getDirectory()).getDirectoryHandle('nodes');
    const lists = await Array.fromAsync(nodes.values(), (node) => Array.fromAsync(node.keys()));
    return lists.flat().filter((name) => name.endsWith('.piece'));
  });
}

test('the Storage view encodes, damages and repairs, and none of its buttons destroys the table', async ({
  app,
  page,
}) => {
  await app.openCells(save(1000), READ);
  await app.runAll();
  await page.reload();
  const panel = await openPanel(app);
  const press = async (name: string) => {
    await app.button(name).click();
    await expect(panel.locator('[aria-busy=true]')).toHaveCount(0);
  };
  const read = async () => {
    await app.runCell(2);
    await app.idle();
    return app.output(2);
  };
  await expect(panel).toContainText('A browser can evict everything at once');
  await expect(panel.getByRole('button', { name: /^Block 1, replica/ })).toHaveCount(3);
  await press('Encode now');
  await expect(panel).toContainText('Every piece is intact. It survives the loss of any 3 nodes.');

  for (const damaged of ['1 piece', '2 pieces', '3 pieces']) {
    await press('Damage a piece');
    await expect(panel).toContainText(`${damaged} missing or damaged`);
  }
  await press('Damage a piece');
  await expect(panel.getByRole('alert')).toContainText('That piece was left alone');
  await expect(await read()).toContainText('1000 rows, total 499500');
  expect((await new AxeBuilder({ page }).include('.side-panel').analyze()).violations).toEqual([]);
  await press('Repair');
  await expect(panel).toContainText('Rebuilt and verified 3 pieces.');

  for (const node of [1, 2, 3, 4]) await press(`Take node-${node} offline`);
  await expect(await read()).toContainText(/The table "t" cannot be read.*on node-4 is missing/);
  await press('Repair');
  await press('Bring node-2 online');
  await expect(await read()).toContainText('1000 rows, total 499500');
});

test('a tab that is closed during an overwrite, and a full disk, leave the old table', async ({
  app,
  page,
  context,
  server,
}) => {
  await app.openCells(save(1000), READ, save(5_000_000));
  await app.runCell(1);
  await app.idle();
  const pieces = await piecesIn(page);

  const doomed = new App(await context.newPage());
  await doomed.visit(server.url);
  await doomed.openCells(`await spark.configure({ executors: 1 })
const rows = spark.range(0, 4_000_000, 1, 8).cache()
await rows.count()
await spark.configure({ slowdown: [20] })
await rows.write.saveAsTable('t', { mode: 'overwrite' })`);
  await doomed.button('Run all').click();
  await expect.poll(async () => (await piecesIn(page)).length, { intervals: [20] }).toBeGreaterThan(pieces.length);
  await doomed.page.close();
  await app.runCell(2);
  await expect(app.output(2)).toContainText('1000 rows, total 499500');
  await page.reload();
  await expect.poll(() => piecesIn(page)).toEqual(pieces);

  const devTools = await context.newCDPSession(page);
  const { usage } = await page.evaluate(() => navigator.storage.estimate());
  await devTools.send('Storage.overrideQuotaForOrigin', {
    origin: new URL(server.url).origin,
    quotaSize: usage + 20e6,
  });
  await app.runCell(3);
  await expect(app.output(3)).toContainText('could not be written, because this browser has no room left');
  expect(await piecesIn(page)).toEqual(pieces);
  await app.runCell(2);
  await expect(app.output(2)).toContainText('1000 rows, total 499500');
});

test('spark.db says when the browser is full, keeps its documents, and can still drop them', async ({
  page,
  context,
  server,
}) => {
  // IndexedDB remembers for a while how much room it had, so the quota is set before the app starts.
  await visitOrigin(page, server.url);
  const devTools = await context.newCDPSession(page);
  await devTools.send('Storage.overrideQuotaForOrigin', { origin: new URL(server.url).origin, quotaSize: 5e6 });
  const app = new App(page);
  await app.visit(server.url);
  await app.openCells(
    `const notes = spark.db.collection('notes')
for (let i = 0; i < 200; i++) await notes.insertOne({ _id: i, bytes: Array.from({ length: 8 }, () => crypto.getRandomValues(new Uint8Array(65536))) })`,
    `const kept = spark.db.collection('notes')
const first = await kept.countDocuments({ _id: 0 })
await kept.drop();
\`first \${first}, left \${await kept.countDocuments()} in \${(await spark.db.listCollections().toArray()).length}\``,
    `const again = spark.db.collection('notes')
await again.insertOne({ _id: 'new' });
(await again.distinct('_id')).join()`,
  );
  await app.runCell(1);
  await expect(app.output(1)).toContainText('It is full, so this write was not made');
  await page.reload();
  await app.runCell(2);
  await expect(app.output(2)).toContainText('first 1, left 0 in 0');
  await devTools.send('Storage.overrideQuotaForOrigin', { origin: new URL(server.url).origin });
  await app.runCell(3);
  await expect(app.output(3)).toHaveText('new');
});

test('a backup restores tables, notebooks and files in another browser, and replaces nothing', async ({
  app,
  page,
  browser,
  server,
}) => {
  await app.openCells(`${save(1000)}\nawait spark.storage.encode('t')`, "spark.read.csv('a.csv') // the original");
  await app.type(2, "// rewritten: spark.read.csv('a.csv')");
  await app.addFile('a.csv', 'x\nfrom the backup\n');
  await app.runAll();
  await openPanel(app);
  const [download] = await Promise.all([page.waitForEvent('download'), app.button('Download all stored work').click()]);
  await expect(page.getByText('The backup holds 1 table, 1 notebook and 1 file.')).toBeVisible();

  const other = new App(await browser.newPage());
  await other.visit(server.url);
  await other.openCells(
    save(10),
    `const count = (name) => spark.table(name).count()
const text = async (name) => (await spark.read.csv(name, { header: true }).first()).x
console.log(await count('t'), await count('t_restored'), await text('a.csv'), await text('a_restored.csv'))`,
  );
  await other.addFile('a.csv', 'x\nmine\n');
  await other.runCell(1);
  await other.idle();
  const panel = await openPanel(other);
  const input = other.page.getByLabel('Restore a backup');
  await input.setInputFiles({ name: 'photo.zip', mimeType: 'application/zip', buffer: Buffer.from('not a zip') });
  await expect(panel).toContainText('photo.zip is not a whole Kindling backup');
  await input.setInputFiles(await download.path());
  await expect(panel).toContainText('Restored 1 table, 1 notebook and 1 file.');
  await expect(panel).toContainText('The backup\'s is now "t_restored"');
  await input.setInputFiles(await download.path());
  await expect(panel).toContainText('Restored 0 tables, 0 notebooks and 0 files. Already here: 3 items.');
  await other.runCell(2);
  await expect(other.output(2)).toContainText('10 1000 mine from the backup');
  await other.button('Notebooks').click();
  await other.page.getByRole('listitem').getByRole('button', { name: /^test/ }).last().click();
  await expect(other.cell(2)).toContainText('rewritten');
  await other.chooseFromMenu('History');
  await other.page.getByRole('radio').last().check();
  await expect(other.page.getByRole('insertion')).toContainText('the original');
  await other.page.close();
});

test('plain HTTP says why it has no tables', async ({ page, server }) => {
  const app = new App(page);
  await app.visit(server.url.replace('127.0.0.1', 'classroom.test'));
  await app.openCells(save(3));
  await app.runAll();
  await expect(app.output(1)).toContainText('a browser gives no private file system to plain HTTP');
  await expect(await openPanel(app)).toContainText('a browser gives no private file system to plain HTTP');
});

test('a backup takes no other job for its own, and says when it could not read the files', async ({ app, page }) => {
  await app.openMarkdown('# Mine\n');
  await app.addFile('a.csv', 'x\n1\n');
  await expect(app.button('Add cell and run')).toBeEnabled();
  await app.button('Just keep the file').click();
  await page.evaluate(
    () => new Promise((resolve) => (indexedDB.open('kindling-files', 99).onsuccess = () => resolve(undefined))),
  );
  const panel = await openPanel(app);
  await app.button('Download all stored work').click();
  await expect(panel).toContainText('The backup holds');
  // Jobs are cancelled by the number that they are shown by, so closing the import view could end a backup.
  expect.soft(await panel.getByRole('group', { name: 'Jobs' }).count()).toBe(0);
  expect(await panel.textContent()).toContain('Not in it: the files. A newer version of Kindling has stored the files');
});
