import { readFileSync } from 'node:fs';
import { expectAccessible } from './support/accessibility.ts';
import { expect, test, writeFolder } from './support/app.ts';

test('a dropped folder of parts is read, and the notebook is exported for Spark', async ({ app, page }, info) => {
  const dialog = page.getByRole('dialog', { name: 'Export for Spark' });

  const dropFolder = (parts: Record<string, string>, parent: string) =>
    app.drop(writeFolder(info.outputPath(parent, 'counts.csv'), parts));

  await test.step('a folder is one table, and dropping it again replaces every part', async () => {
    await app.openCells(
      `const data = spark.read.csv('counts.csv')\nconst total = (await data.agg(F.sum('n').as('n')).first()).n\ntotal`,
      `const scale = input.slider({ label: 'Scale', min: 1, max: 9, value: 2 })\nconst shares = data.select(F.col('n').multiply(scale).divide(total).as('share'))`,
      `await shares.write.csv('shares.csv')`,
    );
    await app.button('Files').click();
    const files = page.getByRole('list', { name: 'Your files' });
    await dropFolder({ 'part-0-a.csv': 'n\n100\n' }, 'first');
    await expect(files).toContainText('1 part');
    await dropFolder(
      {
        _SUCCESS: '',
        '.part-0-b.csv.crc': 'x',
        'part-0-b.csv': '',
        'part-1-b.csv': 'n\n1\n2\n',
        'part-2-b.csv': 'n\n4\n',
      },
      'second',
    );
    await app.button('Replace').click();
    await expect(files).toContainText('3 parts');
    await app.runCell(2);
    await expect(app.output(1)).toHaveText('7');
    await page.getByRole('slider', { name: 'Scale' }).fill('5');
    await app.idle();
  });

  await test.step('a refusal leads to its line', async () => {
    await app.chooseFromMenu('Export for Spark');
    await app.button('Export').click();
    await expect(dialog.getByRole('listitem')).toContainText('computed from the data in cell 1, line 2', {
      timeout: 100_000,
    });
    await expectAccessible(page);
    await dialog.getByRole('button', { name: 'Cell 2, line 2' }).click();
    await expect(app.cell(2).locator('.monaco-editor:focus-within')).toBeVisible();
    await page.keyboard.press('Home');
    await page.keyboard.press('Shift+End');
    await page.keyboard.insertText(`const shares = data.select(F.col('n').multiply(scale).as('share'))`);
  });

  await test.step('the zip has the value of the control, and nothing else has changed', async () => {
    await app.chooseFromMenu('Export for Spark');
    const [download] = await Promise.all([
      page.waitForEvent('download', { timeout: 100_000 }),
      app.button('Export').click(),
    ]);
    expect(download.suggestedFilename()).toBe('test-spark.zip');
    expect(readFileSync(await download.path(), 'utf8')).toContain('expr("n * 5").as("share")');
    await expectAccessible(page);
    await page.keyboard.press('Escape');
    await expect(page.getByRole('list', { name: 'Your files' }).getByRole('listitem')).toHaveCount(1);
    await expect(app.output(1)).toHaveText('7');
  });
});
