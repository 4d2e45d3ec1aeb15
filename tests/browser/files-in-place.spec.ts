import { appendFileSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Page } from '@playwright/test';
import { expectAccessible } from './support/accessibility.ts';
import { App, expect, test, writeFolder } from './support/app.ts';

/** A profile on the disk. In a private window, which tests otherwise get, Chromium's copy of a file only refers to it. */
const testInProfile = test.extend({
  async context({ playwright, launchOptions }, provide, info) {
    const profile = info.outputPath('profile');
    const context = await playwright.chromium.launchPersistentContext(profile, launchOptions);
    await provide(context);
    await context.close();
    rmSync(profile, { recursive: true, force: true });
  },
});

const MIB = 2 ** 20;
/** 1,024 rows in exactly 1 MiB. */
const BLOCK = Buffer.from(`1,${'x'.repeat(1021)}\n`.repeat(1024));

function writeRows(path: string, mebibytes: number): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, 'n,text\n');
  for (let i = 0; i < mebibytes; i++) appendFileSync(path, BLOCK);
  return path;
}

const countOf = (name: string) => `console.log('rows:', await spark.read.csv('${name}').count())`;
const listed = (page: Page) => page.getByRole('list', { name: 'Your files' });
const storedBytes = (page: Page) => page.evaluate(async () => (await navigator.storage.estimate()).usage);

/** A headless browser cannot answer a prompt, so this stands in for one. A private window never forgets a permission. */
function forgetPermission(): void {
  let state = 'prompt';
  Object.assign(FileSystemHandle.prototype, {
    queryPermission: async () => state,
    requestPermission: async () => (state = navigator.userActivation.isActive ? 'granted' : 'prompt'),
  });
}

/** As a full disk does, it takes the small description of a file, and refuses its bytes. */
function refuseCopies(): void {
  const { put } = Object.getOwnPropertyDescriptors(IDBObjectStore.prototype);
  IDBObjectStore.prototype.put = function (...args) {
    if (args[0].content instanceof Blob) throw new DOMException('The disk is full', 'QuotaExceededError');
    return put.value.apply(this, args);
  };
}

test.afterEach(() => rmSync(test.info().outputPath('disk'), { recursive: true, force: true }));

test('a huge file is read in place, comes back with one click, and is never read once it has changed', async ({
  app,
  page,
}, info) => {
  const path = writeRows(info.outputPath('disk/huge.csv'), 257);
  await app.openCells(countOf('huge.csv'));
  await app.drop(path);
  await app.button('Files').click();
  await expect(listed(page)).toContainText(/read in place$/);
  await app.runAll();
  await expect(app.output(1)).toContainText(`rows: ${257 * 1024}`);
  expect(await storedBytes(page)).toBeLessThan(10 * MIB);

  await page.addInitScript(forgetPermission);
  await page.reload();
  await app.runAll();
  await expect(app.output(1)).toContainText('"huge.csv" is read from your disk, and the browser needs your permission');
  await expectAccessible(page);
  await app.button('Reconnect: huge.csv').press('Enter');
  await expect(app.button('Reconnect: huge.csv')).toBeHidden();
  await app.runAll();
  await expect(app.output(1)).toContainText(`rows: ${257 * 1024}`);

  appendFileSync(path, '2,y\n');
  await app.runCell(1);
  await expect(app.output(1)).toContainText('"huge.csv" has changed on your disk');
  await app.button('Read it as it is now: huge.csv').click();
  await expect(app.button('Read it as it is now: huge.csv')).toBeHidden();
  await app.runCell(1);
  await expect(app.output(1)).toContainText(`rows: ${257 * 1024 + 1}`);

  renameSync(path, `${path}.moved`);
  await app.runCell(1);
  await expect(app.output(1)).toContainText('"huge.csv" is no longer where it was');
  renameSync(`${path}.moved`, path);
  await app.runCell(1);
  await expect(app.output(1)).toContainText(`rows: ${257 * 1024 + 1}`);

  await app.button('Storage').click();
  const [backup] = await Promise.all([page.waitForEvent('download'), app.button('Download all stored work').click()]);
  await expect(page.getByText('Not in it: huge.csv. It is read from your disk')).toBeVisible();
  expect((await readFile(await backup.path())).length).toBeLessThan(MIB);
});

testInProfile(
  'without a handle, each tab asks for the file again, until a copy is kept',
  async ({ app, page, server }, info) => {
    const path = writeRows(info.outputPath('disk/huge.csv'), 257);
    const first = `console.log('first:', (await spark.read.csv('huge.csv').take(1))[0].n)`;
    await app.openCells(first);
    await page.getByLabel('Add files').setInputFiles(path);
    await app.button('Files').click();
    await expect(listed(page)).toContainText(/read in place$/);

    const other = new App(await page.context().newPage());
    await other.visit(server.url);
    await other.openCells(first);
    await other.button('Files').click();
    await expect(listed(other.page)).toContainText('Needs to be dropped again');
    await expectAccessible(other.page);
    await other.runAll();
    await expect(other.output(1)).toContainText('has to be dropped on the page again');
    await other.page.getByLabel('Add files').setInputFiles(path);
    await expect(listed(other.page)).toContainText(/read in place$/);
    await other.runAll();
    await expect(other.output(1)).toContainText('first: 1');
    await other.page.close();

    await app.button('Keep a copy of huge.csv in this browser').click();
    await expect(listed(page)).toHaveText(/^huge.csv257 MiB$/);
    rmSync(path);
    await page.reload();
    await app.runAll();
    await expect(app.output(1)).toContainText('first: 1');
  },
);

test('a folder that cannot be copied is read in place, and follows the disk when it is asked to', async ({
  app,
  page,
}, info) => {
  const folder = writeFolder(info.outputPath('disk/out'), { 'part-0-a.csv': 'n\n1\n2\n', 'part-1-a.csv': 'n\n3\n' });
  await app.openCells(countOf('out'));
  await page.evaluate(refuseCopies);
  await app.drop(folder);
  await expect(page.getByText('out could not be copied into this browser (The disk is full)')).toBeVisible();
  await app.button('Files').click();
  await expect(listed(page)).toContainText('2 parts · read in place');
  await app.button('Keep a copy of out in this browser').click();
  await expect(page.getByText('No copy of out was kept')).toBeVisible();
  await page.reload();
  await app.runAll();
  await expect(app.output(1)).toHaveText('rows: 3');

  rmSync(`${folder}/part-1-a.csv`);
  writeFolder(folder, { 'part-1-b.csv': 'n\n4\n5\n6\n' });
  await app.runCell(1);
  await expect(app.output(1)).toContainText('"out" is no longer where it was');
  await app.button('Read it as it is now: out').click();
  await expect(app.button('Read it as it is now: out')).toBeHidden();
  await app.runCell(1);
  await expect(app.output(1)).toHaveText('rows: 5');
});

test('a picked file that is kept beside another of its name is known when it is picked again', async ({
  app,
  page,
}, info) => {
  await app.openCells(countOf('a.csv'), countOf('a_2.csv'));
  await app.addFile('a.csv', 'n\n1\n');
  await app.button('Files').click();
  await expect(listed(page)).toHaveText('a.csv4 B');
  const path = `${writeFolder(info.outputPath('disk'), { 'a.csv': 'n\n1\n2\n' })}/a.csv`;
  await page.evaluate(refuseCopies);
  await page.getByLabel('Add files').setInputFiles(path);
  await app.button('Keep both').click();
  await expect(page.getByText('so it is read from your disk')).toBeVisible();

  // As in Firefox and Safari.
  await page.addInitScript(() => Reflect.deleteProperty(window, 'showOpenFilePicker'));
  await page.reload();
  const [chooser] = await Promise.all([
    page.waitForEvent('filechooser'),
    app.button('Choose it again: a_2.csv').click(),
  ]);
  await chooser.setFiles(path);
  await expect(app.button('Choose it again: a_2.csv')).toBeHidden();
  await app.runAll();
  await expect(app.output(1)).toHaveText('rows: 1');
  await expect(app.output(2)).toHaveText('rows: 2');
});
