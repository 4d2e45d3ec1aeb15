import { expectAccessible } from './support/accessibility.ts';
import { expect, test } from './support/app.ts';

const BUDGET = "await spark.configure({ memory: '64m' })";
/** 153 MiB of ids. A filter hides the count, which a range knows. */
const LARGE = 'spark.range(0, 4e7, 1, 80).where("id % 2 = 0").selectExpr("id", "id % 7 AS day")';

test('a table larger than memory is shown at once, and counted, sorted and filtered when asked', async ({
  app,
  page,
}) => {
  await app.openCells(BUDGET, LARGE);
  await app.runAll();
  const table = app.output(2);
  const grid = table.getByRole('grid');
  const firstCell = table.getByRole('gridcell').first();

  await expect(table).toContainText('At least 100 rows');
  await expectAccessible(page);
  await grid.evaluate((element) => element.scrollTo(0, element.scrollHeight));
  await expect(table).toContainText('At least 200 rows');

  await table.getByRole('button', { name: 'Filter' }).click();
  await page.keyboard.type('day = 3');
  await expect(table).toContainText(/At least [12]00 rows found/);
  await expect(firstCell).toHaveText('10');
  await page.keyboard.press('Escape');

  await table.getByRole('button', { name: 'Count rows' }).click();
  await expect(table).toContainText('20,000,000 rows');
  await table.getByLabel('Go to row').fill('15,000,001');
  await page.keyboard.press('Enter');
  await expect(table.locator('[data-cursor]')).toHaveText('30000000');

  for (let click = 0; click < 2; click++) await table.getByRole('columnheader').first().click();
  await expect(firstCell).toHaveText('39999998');

  await table.getByRole('button', { name: 'Summarise columns' }).click();
  await expect(table).toContainText('too many to count', { timeout: 60_000 });
  await expect(table).toContainText('7 distinct', { timeout: 60_000 });
});
