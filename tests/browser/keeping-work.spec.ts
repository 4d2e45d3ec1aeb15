import { readFile } from 'node:fs/promises';
import type { Page } from '@playwright/test';
import { expectAccessible } from './support/accessibility.ts';
import { App, expect, test } from './support/app.ts';
import { LESSON_ADDRESS, lesson, publishLesson } from './support/stored-work.ts';

const fence = (source: string) => '```ts\n' + source + '\n```\n';
const earlier = (app: App, cell: number) => app.cell(cell).getByRole('group', { name: 'Earlier results' });

async function chooseFor(app: App, title: string, action: string) {
  await app.button(`Actions for ${title}`).click();
  await app.page.getByRole('menuitem', { name: action, exact: true }).click();
}

/** The stored outputs of each cell, as JSON. With `damage`, that first replaces those of each. */
function storedOutputs(page: Page, damage?: unknown): Promise<string[]> {
  return page.evaluate(async (replacement) => {
    const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await done(indexedDB.open('kindling-notebooks'));
    const store = database.transaction('outputs', 'readwrite').objectStore('outputs');
    if (replacement) for (const key of await done(store.getAllKeys())) await done(store.put(replacement, key));
    const outputs = await done(store.getAll());
    database.close();
    return outputs.map((each) => JSON.stringify(each));
  }, damage);
}

const storedText = async (page: Page) => (await storedOutputs(page)).join();

test('results outlive a reload, are never taken for fresh ones, and go with their notebook', async ({ app, page }) => {
  const markdown = `# The *last* results\n\n${[
    "console.log('printed', 6 * 7); check.equal('Sum', 1 + 1, 2)",
    'spark.range(5000)',
    'Plot.plot({ marks: [Plot.dot([[1, 2], [3, 4]])] })',
    "Graph.fromEdges(spark.createDataFrame([{ src: 'a', dst: 'b' }])).view()",
  ]
    .map(fence)
    .join('\n')}`;
  await app.openMarkdown(markdown);
  await expect(page).toHaveTitle('The last results · Kindling');
  await app.runAll();
  await expect.poll(() => storedOutputs(page)).toHaveLength(4);
  await app.cell(1).press('a');
  await app.type(3, 'spark.range(7)');
  expect(await app.savedMarkdown()).not.toContain('printed 42');
  await page.reload();

  await expect(earlier(app, 1)).toBeHidden();
  await expect(earlier(app, 2)).toContainText(/From an earlier run.*printed 42.*Sum: passed then/);
  await expect(earlier(app, 3)).toContainText(/The cell has changed since.*First 100 of 5,000 rows/);
  await expect(earlier(app, 4).locator('circle')).toHaveCount(2);
  await expect(earlier(app, 5)).toContainText('2 vertices');
  await expect(app.cell(2)).toHaveAttribute('data-status', 'idle');
  await expectAccessible(page);

  await test.step('a report has none of them', async () => {
    const [download] = await Promise.all([page.waitForEvent('download'), app.chooseFromMenu('Export HTML report')]);
    const report = await readFile(await download.path(), 'utf8');
    expect(report).toContain('Cells 1, 2, 3, 4 and 5 did not run.');
    expect(report).not.toMatch(/printed 42|1 of 1 check/);
    await expect(page.getByText('leaves out the results of earlier runs')).toBeVisible();
  });

  await test.step('a run replaces those of its own cell', async () => {
    await app.runCell(3);
    await expect(app.output(3)).toContainText('7 rows');
    await expect(earlier(app, 3)).toBeHidden();
    await app.button('Notebooks').click();
    await app.button('Show the welcome notebook').click();
    await page.getByRole('button', { name: /^The last results/ }).click();
    await expect(earlier(app, 3)).toContainText('7 rows');
    await expect(earlier(app, 2)).toContainText('printed 42');
  });

  await test.step('what is read back is checked', async () => {
    await storedOutputs(page, [{ kind: 'plot', call: { $plotCall: 'constructor', args: [] } }]);
    await page.reload();
    await expect(earlier(app, 2)).toContainText('An output cannot be shown');
  });

  await test.step('a notebook that is deleted while open says so, in each tab', async () => {
    const other = new App(await page.context().newPage());
    await other.visit(page.url());
    await other.button('Notebooks').click();
    await chooseFor(other, 'The last results', 'Delete');
    await expect(page.getByText('is among the deleted ones')).toBeVisible();
    await other.page.getByText('Deleted (1)').click();
    await other.page.getByRole('button', { name: /^The last results/ }).click();
    await chooseFor(other, 'The last results', 'Delete for good');
    await other.button('Delete').click();
    for (const tab of [page, other.page]) {
      await expect(tab.getByText('was deleted for good')).toBeVisible();
      await expect(tab.getByText('Saved', { exact: true })).toBeHidden();
    }
    expect(await storedOutputs(page)).toEqual([]);
    await app.button('Keep it').click();
    await expect(other.page.getByText('Saved', { exact: true })).toBeVisible();
  });
});

test('a kept graph is not laid out again, and a second tab leaves newer results alone', async ({ app, page }) => {
  const view = (to: string) => `Graph.fromEdges(spark.createDataFrame([{ src: 'a', dst: '${to}' }])).view()`;
  const picture = (tab: App) => tab.cell(1).locator('.cell-outputs canvas').first();
  await app.openCells(view('a'));
  await app.runAll();
  await expect(picture(app)).toBeVisible();
  await expect.poll(() => storedText(page)).toContain('"positions":{');
  const other = new App(await page.context().newPage());
  const workers: string[] = [];
  other.page.on('worker', (worker) => workers.push(worker.url()));
  await other.visit(page.url());
  await expect(picture(other)).toBeVisible();
  expect(workers.join()).not.toContain('layout');

  await app.type(1, '/newer/');
  await app.runAll();
  await expect.poll(() => storedText(page)).toContain('newer');
  await app.button('Add TypeScript cell').click();
  await expect(other.cells).toHaveCount(2);
  await other.page.reload();
  await expect(earlier(other, 1)).toContainText('newer');
});

test('kept results give way to a file when storage is full', async ({ app, page, server }) => {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Storage.overrideQuotaForOrigin', { origin: new URL(server.url).origin, quotaSize: 1_000_000 });
  // About 11 characters each, which do not compress.
  const noise = (count: number) =>
    `Array.from({ length: ${count} }, () => Math.random().toString(36).slice(2)).join('')`;
  await app.openCells(
    `for (let i = 0; i < 100; i++) console.log(${noise(700)})`,
    `await spark.createDataFrame([{ text: ${noise(35_000)} }]).write.csv('noise.csv'); 'written'`,
  );
  await app.runCell(1);
  await expect.poll(async () => (await storedText(page)).length).toBeGreaterThan(700_000);
  await app.runCell(2);
  await expect(app.output(2)).toContainText('written');
  await expect(app.cell(2)).toHaveAttribute('data-status', 'done');
});

test('an update, a restore, a copy and a rename leave the reader’s work as it was', async ({ app, page, server }) => {
  const link = `${server.url}#open=${LESSON_ADDRESS}`;
  const offer = page.getByText('has updated this notebook');
  const main = page.getByRole('main');
  async function chooseVersion(name: RegExp) {
    await app.chooseFromMenu('History');
    await page.getByRole('radio', { name }).last().check();
  }
  await publishLesson(page, lesson('First', 'blank'));
  await page.goto(link);
  await expect(main).toContainText('First edition');
  await app.type(1, '/mine/');
  await publishLesson(page, lesson('Second', 'blank'));

  await test.step('an update that is undone, or restored from, is offered again', async () => {
    await app.chooseFromMenu('Check for an update');
    await app.button('Update, and keep my edits').click();
    await expect(offer).toBeHidden();
    await app.button('Undo').click();
    await expect(main).toContainText(/First edition.*mine/s);
    await expect(offer).toBeVisible();
    await app.chooseFromMenu('Check for an update');
    await app.button('Update, and keep my edits').click();
    await expect(main).toContainText(/Second edition.*mine/s);
    await chooseVersion(/Before the update/);
    await app.button('Restore').click();
    await expect(main).toContainText(/First edition.*mine/s);
    await expect(offer).toBeVisible();
  });

  await test.step('a restore is undone after typing', async () => {
    await chooseVersion(/As published/);
    await app.button('Restore').click();
    await expect(app.cell(1)).toContainText('/blank/');
    await app.type(1, '/blank/ ');
    await app.cell(1).press('z');
    await expect(app.cell(1)).toContainText('/mine/');
  });

  await test.step('the link opens the work, and not a copy of an old version', async () => {
    await chooseVersion(/As published/);
    await app.button('Open as a copy').click();
    await expect(page).toHaveTitle(/^Lesson \(copy\)/);
    await page.goto(link);
    await expect(app.cell(1)).toContainText('/mine/');
  });

  await test.step('another notebook is renamed and duplicated during a run', async () => {
    await app.type(1, "console.log('started'); await new Promise(() => {})");
    await app.runCell(1);
    await app.button('Notebooks').click();
    await chooseFor(app, 'Lesson (copy)', 'Rename');
    await page.keyboard.press('Escape');
    await chooseFor(app, 'Lesson (copy)', 'Rename');
    await page.getByRole('dialog').getByRole('textbox').fill('Old');
    await page.keyboard.press('Enter');
    await chooseFor(app, 'Old', 'Duplicate');
    await expect(app.button('Actions for Old (copy)')).toBeVisible();
    await expect(app.cell(1)).toHaveAttribute('data-status', 'running');
    await expect(app.output(1)).toHaveText('started');
    await app.button('Stop').click();
  });

  await test.step('a short cell that was deleted is in the history', async () => {
    await app.button('Add TypeScript cell').click();
    await app.type(2, '42');
    await app.cell(2).getByRole('button', { name: 'Delete cell' }).click();
    await app.chooseFromMenu('History');
    await expect(async () => {
      await page.getByRole('radio').first().check();
      await expect(page.getByRole('insertion').filter({ hasText: '42' })).toBeVisible({ timeout: 1000 });
    }).toPass();
  });
});

test('lasting storage is asked for with the first work, and a refusal is told once in five days', async ({
  page,
  server,
}) => {
  await page.addInitScript(() => {
    navigator.storage.persist = async () => {
      document.documentElement.dataset.asked = 'true';
      return false;
    };
  });
  const app = new App(page);
  const [root, reminder] = [page.locator('html'), page.getByText('may clear your work')];
  await app.visit(server.url);
  await expect(root).not.toHaveAttribute('data-asked');
  await app.openCells('1');
  await expect(reminder).toBeVisible();
  const [download] = await Promise.all([page.waitForEvent('download'), app.button('Back up').click()]);
  expect(download.suggestedFilename()).toMatch(/^kindling-backup/);
  await expect(reminder).toBeHidden();

  await app.openCells('2');
  await page.reload();
  await expect(root).toHaveAttribute('data-asked');
  await expect(app.cell(1)).toContainText('2');
  await expect(reminder).toBeHidden();

  await page.clock.setFixedTime(Date.now() + 6 * 24 * 3_600_000);
  await page.reload();
  await expect(reminder).toBeVisible();
  await app.button('Dismiss').click();
  await expect(reminder).toBeHidden();
});
