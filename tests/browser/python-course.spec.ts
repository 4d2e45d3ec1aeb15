import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeCell, jupyterFile } from '../support/jupyter-files.ts';
import { labFiles, labOutput, labSource } from '../support/labs.ts';
import { expect, test, writeFolder } from './support/app.ts';

test('a newcomer finds Python from the first page, and exports the job of the last lesson', async ({ app, page }) => {
  const dialog = page.getByRole('dialog', { name: 'Export for Spark' });

  await test.step('the welcome notebook runs, and recommends', async () => {
    await page.getByRole('link', { name: 'the welcome notebook in Python' }).click();
    await expect(page).toHaveTitle(/^Welcome to Kindling, in Python/);
    await app.runAll();
    await expect(app.output(3).getByText('Film-Noir')).toBeVisible();
    await expect(app.output(8)).toContainText('your list appears here');
    await app.output(8).getByRole('radio', { name: '5 stars' }).first().click();
    await expect(app.output(8).getByRole('columnheader', { name: /score/ })).toBeVisible();
  });

  await test.step('the search is refused, as the lesson says', async () => {
    await app.button('Lessons').click();
    await page.getByRole('link', { name: 'move to Spark in Python' }).click();
    await expect(page).toHaveTitle(/^11\./);
    await app.chooseFromMenu('Export for Spark');
    await app.button('Export').click();
    await expect(dialog.getByRole('listitem')).toContainText([
      /kindling\.forecast/,
      /kindling\.sample/,
      /kindling\.tune/,
    ]);
    await page.keyboard.press('Escape');
  });

  await test.step('the job is exported', async () => {
    await page.getByRole('link', { name: 'Open the job' }).click();
    await expect(page).toHaveTitle(/^The job/);
    await app.chooseFromMenu('Export for Spark');
    const [download] = await Promise.all([page.waitForEvent('download'), app.button('Export').click()]);
    expect(readFileSync(await download.path(), 'utf8')).toContain('films.write.parquet(');
    await expect(dialog.getByRole('region', { name: 'program.py' })).toContainText('FILM_DAMPING = ');
  });
});

test.describe('with a service worker', () => {
  test.use({ serviceWorkers: 'allow' });

  test('a dropped lab prints what PySpark prints, with the server stopped', async ({ app, page, server }, info) => {
    await expect(page.getByRole('img', { name: 'Works offline' })).toBeVisible({ timeout: 100_000 });
    await app.chooseFromMenu('Keep Python for offline use');
    await page.getByLabel('Packages to keep too').clear();
    await app.button('Download and keep').click();
    await expect(page.getByText('will work with no connection')).toBeVisible();
    await server.stop();
    await page.reload();
    await expect(app.button('Run all')).toBeEnabled();

    const sources = labSource('word_count')
      .trim()
      .split(/\n+(?=# %%)/);
    const { 'titles.txt': titles, 'stopwords.txt': stopwords } = labFiles();
    const files = {
      'word_count.ipynb': jupyterFile(sources.map((source, i) => codeCell(`cell-${i}`, source))),
      'titles.txt': titles,
      'stopwords.txt': stopwords,
    };
    const folder = writeFolder(info.outputPath('lab'), files);
    await app.drop(...Object.keys(files).map((name) => join(folder, name)));
    await expect(page).toHaveTitle(/^word_count/);
    await app.runAll();

    const printed = await page.getByRole('group', { name: 'Output' }).allTextContents();
    expect(
      printed
        .filter(Boolean)
        .map((text) => `${text.trimEnd()}\n`)
        .join(''),
    ).toBe(labOutput('word_count'));
    for (const number of [2, 3, 4, 5]) await expect(app.cell(number).locator('canvas:visible').first()).toBeVisible();
  });
});
