import { readFile } from 'node:fs/promises';
import { expectAccessible } from './support/accessibility.ts';
import { expect, test } from './support/app.ts';

/** Two million rows are 58 million pixels, which no browser lets an element be. */
const LONG =
  'spark.range(2e6).selectExpr("id", "id * 7919 % 2000000 AS mixed", "if(id < 1500, id, id + 0.25) AS half")';
const WIDE =
  'Array.from({ length: 1200 }, (_, row) => Object.fromEntries(Array.from({ length: 300 }, (_, i) => [`c${i}`, row * 1000 + i])))';
const RISKY =
  'spark.createDataFrame([{ text: "=1+1", n: -2, list: [1, 2] }, { text: null, n: 5, list: [] }, { text: "a,b", n: 1, list: null }])';

test('tables of any size are scrolled, sorted, summarised and downloaded', async ({ app, page }) => {
  await app.openCells(LONG, WIDE, RISKY);
  await app.runAll();
  const [long, wide, risky] = [1, 2, 3].map((number) => app.output(number));
  const grid = long.getByRole('grid');
  const cursor = long.locator('[data-cursor]');
  const row = (number: string) =>
    long.getByRole('row').filter({ has: page.getByRole('rowheader', { name: number, exact: true }) });

  await test.step('the scrollbar reaches the last row, and the wheel moves row by row', async () => {
    await expect(grid).toHaveAttribute('aria-rowcount', '2000001');
    await grid.hover();
    await grid.evaluate((element) => element.scrollTo(0, element.scrollHeight));
    await expect(row('2,000,000').getByRole('gridcell')).toHaveText(['1999999', '1992081', '1999999.25']);
    await expect(row('2,000,000')).toBeInViewport({ ratio: 0.9 });
    expect(await long.getByRole('row').count()).toBeLessThan(40);
    await long.getByLabel('Go to row').fill('1,000,001');
    await page.keyboard.press('Enter');
    await expect(cursor).toHaveText('1000000');
    const top = (await row('1,000,001').boundingBox()).y;
    await page.mouse.wheel(0, 87);
    await expect.poll(async () => (await row('1,000,004').boundingBox()).y).toBeCloseTo(top, 0);
  });

  await test.step('the keyboard sorts', async () => {
    for (const key of ['Control+Home', 'ArrowRight', 'Enter', 'Enter', 'ArrowDown']) await page.keyboard.press(key);
    await expect(long.getByRole('columnheader').nth(1)).toHaveAttribute('aria-sort', 'descending');
    await expect(cursor).toHaveText('1999999');
    await page.keyboard.press('Control+ArrowDown');
    await expect(cursor).toHaveText('0');
    await expect(app.cell(1)).toHaveAttribute('data-status', 'done');
  });

  await test.step('a wide array draws only the columns in view', async () => {
    await wide.getByRole('grid').press('Control+End');
    await expect(wide.locator('[data-cursor]')).toHaveText('1199299');
    await expect(wide.locator('[data-cursor]')).toBeInViewport({ ratio: 0.9 });
    expect(await wide.getByRole('columnheader').count()).toBeLessThan(30);
  });

  await test.step('summaries, and a download in the order shown with its formulas guarded', async () => {
    await risky.getByRole('button', { name: 'Summarise columns' }).click();
    await expect(risky.locator('.column-summary')).toContainText([
      '2 distinct · 1 null',
      /-2 to 5\s*mean 1.33/,
      '[1, 2] 1',
    ]);
    await risky.getByRole('columnheader', { name: 'n bigint' }).click();
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      risky.getByRole('button', { name: 'Download' }).click(),
    ]);
    expect(await readFile(await download.path(), 'utf8')).toBe(
      '\uFEFF"text","n","list"\r\n"\'=1+1",-2,"[1,2]"\r\n"a,b",1,\r\n,5,"[]"\r\n',
    );
  });

  await test.step('after a restart, an order that cannot be had leaves the first rows', async () => {
    await app.cell(1).press('0');
    await page.keyboard.press('0');
    await expect(app.cell(1)).toContainText('Stale');
    await long.getByRole('columnheader', { name: 'half' }).click();
    await expect(long.getByRole('alert')).toContainText('Run the cell again');
    await expect(row('2').getByRole('gridcell')).toHaveText(['1', '7919', /^1/]);
  });
  await expectAccessible(page);
});
