import AxeBuilder from '@axe-core/playwright';
import { expect, test } from './support/app.ts';

const WINDOWED = `const events = spark.range(0, 400_000, 1, 4)
  .selectExpr('id', 'if(id % 5 = 0, id, -1) AS k')
  .withColumn('n', F.expr('row_number() OVER (PARTITION BY k ORDER BY id)'))`;

test('the monitor leads from a skewed stage to its line, and Stop ends timers', async ({ app, page }) => {
  await app.openCells(
    WINDOWED,
    "const top = events\n  .groupBy('n').count()\n  .orderBy('n')",
    'await spark.configure({ executors: 3 });\n(await top.collect()).length',
    'await sc.range(4).count()',
    "setInterval(() => {}, 50); setTimeout(() => {}, 600_000); 'started'",
  );
  const panel = page.getByRole('complementary', { name: 'Monitor' });
  const details = panel.getByRole('region', { name: 'Stage details' });
  const operator = (name: RegExp) => details.getByRole('listitem').filter({ hasText: name });

  await test.step('the stage names its operators, and the task with the hot key', async () => {
    await app.runCell(3);
    await expect(app.output(3)).toHaveText('320000');
    await app.cell(3).getByRole('button', { name: 'Show in the monitor' }).click();
    await panel.getByRole('button', { name: /Window.*skewed data/ }).click();
    await expect(details).toContainText(
      /partition \d+ read 8\d% of the stage's records \(3\d\d,\d{3} records · [\d.]+ MiB\)/,
    );
    await expect(operator(/^Window/)).toContainText('cell 1, line 3');
    await expect(operator(/^PartialAggregate/)).toContainText('cell 2, line 2');
    await expect(details.getByRole('table', { name: 'Tasks' })).toContainText(/3\d\d,\d{3}/);
    expect((await new AxeBuilder({ page }).include('.monitor-panel').analyze()).violations).toEqual([]);
  });

  await test.step('a link follows its line', async () => {
    await app.cell(1).locator('.view-lines, pre').first().click();
    await expect(app.cell(1).locator('.monaco-editor:focus-within')).toBeVisible();
    await page.keyboard.press('Control+Home');
    await page.keyboard.press('Enter');
    await expect(operator(/^Window/)).toContainText('cell 1, line 4');
  });

  await test.step('the panel goes on to the next run', async () => {
    await app.runCell(4);
    await expect(panel.getByRole('list', { name: 'Jobs of this run' })).toContainText('cell 4, line 1');
    await expect(panel.getByLabel('Run', { exact: true })).toHaveValue('');
  });

  await test.step('a double click kills one executor', async () => {
    await panel.getByRole('tab', { name: 'Executors' }).click();
    await app.button('Kill executor 1').dblclick();
    // Changes are applied in order, so the second click has had its turn when this one shows.
    await app.button('Add an executor').click();
    await expect(app.button('4 executors')).toBeVisible();
    await expect(panel.getByRole('list', { name: 'Ended executors' }).getByRole('listitem')).toHaveCount(1);
    await expect(panel).not.toContainText('There is no running executor');
  });

  await test.step('Stop is enabled for timers, until it has ended them', async () => {
    await expect(app.button('Stop')).toBeDisabled();
    await app.runCell(5);
    await expect(app.output(5)).toHaveText('started');
    await app.idle();
    await app.button('Stop').click();
    await expect(app.button('Stop')).toBeDisabled();
  });
});
