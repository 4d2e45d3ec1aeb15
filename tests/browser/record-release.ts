// Makes a release's fixtures by using its build. See tests/fixtures/releases/README.md.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fixturePath, notebookOf, packFolder, printedIn, writeDump } from '../support/releases.ts';
import { App, expect, test } from './support/app.ts';
import { dumpStorage, visitOrigin } from './support/browser-storage.ts';
import { serveApp } from './support/static-server.ts';
import {
  ADDED_FILES,
  contested,
  DISCARDED,
  FILES_NOTEBOOK,
  FILES_OUTPUT,
  lesson,
  LESSON_ADDRESS,
  PART_FILES,
  publishLesson,
  SHARED,
  thesis,
} from './support/stored-work.ts';

const RELEASE = process.env.RECORD_RELEASE!;
const DIST = resolve(process.env.RECORD_DIST ?? 'dist');

test('record the command line', () => {
  const folder = test.info().outputPath();
  const stored = join(folder, 'stored');
  const run = (markdown: string, dataDir: string, ...flags: string[]) => {
    writeFileSync(join(folder, 'book.md'), markdown);
    const args = [join(DIST, 'node/cli.js'), 'run', 'book.md', '--data-dir', join(stored, dataDir), ...flags];
    return execFileSync(process.execPath, args, { cwd: folder, encoding: 'utf8', stdio: 'pipe' });
  };
  const cell = (source: string) =>
    `\`\`\`ts\nawait spark.storage.configure({ idleSeconds: Infinity });\n${source}\n\`\`\`\n`;

  const { answers } = printedIn(run(notebookOf(RELEASE, 'write'), 'nine-nodes'));

  for (const node of ['a', 'b', 'c', 'd', 'e']) mkdirSync(join(stored, 'five-nodes/nodes', node), { recursive: true });
  // Over 8 MiB in one partition makes a segment of two blocks. The values repeat, so that the dump is small.
  const large = `await spark.range(0, 1_100_000, 1, 1).selectExpr('id % 3 + 0.5 AS x').write.saveAsTable('large');
await spark.storage.encode('large');`;
  run(cell(large), 'five-nodes');

  const sampled = `await spark.createDataFrame([{ n: 1 }]).write.saveAsTable('result');
await spark.db.collection('result').insertOne({ _id: 1 });`;
  run(cell(sampled), 'sampled', '--sample', '10%');

  writeDump(RELEASE, 'disk', { answers, files: packFolder(stored) });
});

test('record the browser', async ({ page, context }) => {
  const server = await serveApp({ folder: join(DIST, 'app'), setsHeaders: true });
  const app = new App(page);
  const saved = () => expect(page.getByText('Saved', { exact: true })).toBeVisible();
  /** A reload makes the next edit another tab's, and so keeps this text in the history. */
  const edit = async (cell: number, source: string) => {
    await app.type(cell, source);
    await app.runCell(cell);
    await expect(app.output(cell)).toHaveText(source);
    await saved();
    await page.reload();
  };
  await app.visit(server.url);
  await app.button('Dark theme').click();

  await app.openMarkdown(notebookOf(RELEASE, 'write'));
  await app.runAll();
  await expect(app.output(4)).toContainText('acknowledged');
  const { answers } = printedIn((await app.output(3).textContent())!);

  await app.openMarkdown(FILES_NOTEBOOK);
  const files = Object.entries({ ...ADDED_FILES, ...PART_FILES });
  await page
    .getByLabel('Add files')
    .setInputFiles(files.map(([name, buffer]) => ({ name, mimeType: 'text/csv', buffer })));
  await app.runAll();
  await expect(app.output(1)).toHaveText(FILES_OUTPUT);

  await app.openMarkdown(DISCARDED);
  await app.button('Notebooks').click();
  await app.button('Actions for Discarded').click();
  await page.getByRole('menuitem', { name: 'Delete' }).click();
  await expect(page.getByText('Deleted (1)')).toBeVisible();

  await app.openMarkdown(SHARED);
  await app.runAll();
  await page.getByRole('slider', { name: 'Größe' }).press('ArrowRight');
  await app.chooseFromMenu('Share a link');
  const link = new URL(await page.getByLabel('Link to a copy').inputValue()).hash;
  await page.keyboard.press('Escape');

  await publishLesson(page, lesson('First', 'unanswered'));
  await page.goto(`${server.url}#open=${LESSON_ADDRESS}`);
  await expect(app.cell(1)).toContainText('unanswered');
  await edit(1, '/answered/');
  await expect(app.cell(1)).toContainText('/answered/');
  await publishLesson(page, lesson('Second', 'unanswered'));
  await app.chooseFromMenu('Check for an update');
  await app.button('Update, and keep my edits').click();
  await expect(page.getByRole('main')).toContainText('Second edition');
  await publishLesson(page, lesson('Third', 'unanswered'));
  await app.chooseFromMenu('Check for an update');
  await expect(page.getByRole('insertion')).toHaveText('+ Third edition.');
  await page.keyboard.press('Escape');
  await saved();

  // A tab that is running does not follow another's edits, so its next edit goes into a copy.
  await app.openMarkdown(contested('start'));
  await app.runCell(1);
  const other = new App(await context.newPage());
  await other.visit(page.url());
  await other.type(2, '/theirs/');
  await other.runCell(2);
  await expect(other.output(2)).toContainText('theirs');
  await other.page.close();
  await app.type(2, '/mine/');
  await expect(page.getByText('changed in another tab')).toBeVisible();
  await app.button('Stop').click();

  await app.openMarkdown(thesis('draft'));
  await edit(1, '/rewritten/');
  await app.chooseFromMenu('History');
  await app.button('Restore').click();
  await expect(app.cell(1)).toContainText('/draft/');
  await saved();
  await page.reload();
  await edit(1, '/final/');

  await app.button('Storage').click();
  const [backup] = await Promise.all([page.waitForEvent('download'), app.button('Download all stored work').click()]);
  await app.button('Take node-9 offline').click();
  await expect(app.button('Bring node-9 online')).toBeEnabled();

  await visitOrigin(page, server.url);
  writeDump(RELEASE, 'browser', { answers, link, storage: await dumpStorage(page) });
  await backup.saveAs(fixturePath(RELEASE, 'backup.zip'));
  await server.stop();
});
