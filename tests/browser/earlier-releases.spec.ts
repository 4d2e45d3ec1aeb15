import { readFile } from 'node:fs/promises';
import type { Locator } from '@playwright/test';
import { COMPARISONS, fixturePath, notebookOf, printedIn, readDump, RELEASES } from '../support/releases.ts';
import { App, expect, test } from './support/app.ts';
import { loadStorage, visitOrigin } from './support/browser-storage.ts';
import {
  ADDED_FILES,
  contested,
  DISCARDED,
  FILES_NOTEBOOK,
  FILES_OUTPUT,
  lesson,
  LESSON_ADDRESS,
  SHARED,
  thesis,
  WRITTEN_FILE,
} from './support/stored-work.ts';

/** Expects the open notebook's text, and its history as `[note, text]` with the latest first. */
async function expectNotebook(app: App, markdown: string, history: string[][] = []) {
  expect(await app.savedMarkdown()).toBe(markdown);
  if (history.length === 0) return;
  await app.chooseFromMenu('History');
  const dialog = app.page.getByRole('dialog', { name: 'History' });
  await dialog.getByLabel('Whole text').check();
  await expect(dialog.getByRole('radio')).toHaveCount(history.length);
  for (const [i, [note, text]] of history.entries()) {
    const version = dialog.getByRole('radio').nth(i);
    await version.check();
    await expect(version).toHaveAccessibleName(new RegExp(`\\d(\\s[AP]M)?\\s*${note}$`));
    await expect(dialog.getByRole('group', { name: 'Preview' })).toHaveText(text, { useInnerText: true });
  }
  await app.page.keyboard.press('Escape');
}

async function expectNotebooks(app: App) {
  const { page } = app;
  const open = async (row: Locator) => {
    await row.getByRole('button').first().click();
    await expect(row).toHaveAttribute('aria-current', 'true');
  };
  await app.button('Notebooks').click();
  const rows = page.getByRole('list', { name: 'Saved in this browser' }).getByRole('listitem');
  await expect(rows).toHaveText([
    /^Thèse 東京/,
    /^Contested/,
    /^Contested/,
    /^Lesson/,
    /^Shared ✓/,
    /^Files/,
    /^Stored values/,
  ]);
  await expect(rows.nth(3)).toContainText(`From ${LESSON_ADDRESS}`);

  await open(rows.nth(0));
  await expectNotebook(app, thesis('final'), [
    ['', thesis('draft')],
    ['Before a restore', thesis('rewritten')],
    ['', thesis('draft')],
  ]);
  await open(rows.nth(1));
  await expectNotebook(app, contested('mine'));
  await open(rows.nth(2));
  await expectNotebook(app, contested('theirs'), [['', contested('start')]]);
  await open(rows.nth(5));
  await expectNotebook(app, FILES_NOTEBOOK);

  // The host no longer has the lesson, so the waiting update can come only from storage.
  await open(rows.nth(3));
  await expectNotebook(app, lesson('Second', 'answered'), [
    ['As published', lesson('Third', 'unanswered')],
    ['Before the update', lesson('First', 'answered')],
    ['As published', lesson('Second', 'unanswered')],
    ['As published', lesson('First', 'unanswered')],
  ]);
  await app.button('See what changed').click();
  await app.button('Update, and keep my edits').click();
  await expect(page.getByRole('main')).toContainText(/Third edition.*\/answered/s);

  await page.getByText('Deleted (1)').click();
  await app.button('Actions for Discarded').click();
  await page.getByRole('menuitem', { name: 'Bring back' }).click();
  await expect(page).toHaveTitle(/^Discarded/);
  await expectNotebook(app, DISCARDED);
}

async function expectFiles(app: App) {
  await app.button('Files').click();
  const rows = app.page.getByRole('list', { name: 'Your files' }).getByRole('listitem');
  await expect(rows).toHaveCount(4);
  await expect(rows.filter({ hasText: 'written by a cell' })).toContainText([WRITTEN_FILE.name]);
  for (const [name, bytes] of Object.entries({ ...ADDED_FILES, [WRITTEN_FILE.name]: Buffer.from(WRITTEN_FILE.text) })) {
    const [download] = await Promise.all([app.page.waitForEvent('download'), app.button(`Download ${name}`).click()]);
    expect(await readFile(await download.path()), name).toEqual(bytes);
  }
  await app.openMarkdown(FILES_NOTEBOOK);
  await app.runAll();
  await expect(app.output(1)).toHaveText(FILES_OUTPUT);
}

async function runReadingNotebook(app: App, release: string) {
  await app.openMarkdown(notebookOf(release, 'read'));
  await app.runAll();
  const outputs = await app.cells.getByRole('group', { name: 'Output' }).allTextContents();
  const printed = printedIn(outputs.join('\n'));
  expect(Object.keys(printed), outputs.at(-1)).toEqual(expect.arrayContaining(COMPARISONS));
  return printed;
}

for (const release of RELEASES) {
  const { answers, link, storage } = readDump(release, 'browser');

  test(`all that release ${release} stored in the browser opens, and so does its link`, async ({ page, server }) => {
    const errors: Error[] = [];
    page.on('pageerror', (error) => errors.push(error));
    await visitOrigin(page, server.url);
    await loadStorage(page, storage);
    const app = new App(page);
    await app.visit(server.url);
    await expect(page).toHaveTitle(/^Thèse 東京/);
    await expect(app.button('Light theme')).toBeVisible();

    await test.step('notebooks', async () => {
      await expectNotebooks(app);
      await expect(page.getByRole('listitem').filter({ hasText: 'edited in a second tab' })).toHaveCount(1);
    });

    await test.step('files', () => expectFiles(app));

    await test.step('tables, models and collections', async () => {
      await app.button('Storage').click();
      await app.button('Bring node-9 online').click();
      await expect(app.button('Take node-9 offline')).toBeEnabled();
      await app.button('Storage').click();
      const printed = await runReadingNotebook(app, release);
      for (const name of COMPARISONS) expect(printed[name].found, name).toEqual(printed[name].expected);
      expect(printed.answers).toEqual(answers);
    });

    await test.step('the link', async () => {
      await page.goto(server.url + link);
      await expect(page).toHaveTitle(/^Shared ✓/);
      await expectNotebook(app, SHARED);
    });
    expect(errors).toEqual([]);
  });

  test(`a backup that release ${release} made is restored whole`, async ({ app, page }) => {
    await app.button('Storage').click();
    await page.getByLabel('Restore a backup').setInputFiles(fixturePath(release, 'backup.zip'));
    await expect(page.getByText('Restored 12 tables, 8 notebooks and 4 files.', { exact: true })).toBeVisible();
    await expectNotebooks(app);
    await expectFiles(app);
    const printed = await runReadingNotebook(app, release);
    expect(printed.tables.found).toEqual(printed.tables.expected);
    expect(printed.answers).toEqual(answers);
  });
}
