import { readFileSync } from 'node:fs';
import AxeBuilder from '@axe-core/playwright';
import { expect, test } from './support/app.ts';

test('the monitor shows a job that loses an executor, its stages, blocks and rounds, and exports them', async ({
  app,
  page,
}) => {
  await page.setViewportSize({ width: 1100, height: 650 });
  await app.openCells(
    // Each executor gets a mark, by which executor 1 knows never to end its second task. So the job waits for the kill.
    `await spark.configure({ executors: 2, scheduler: 'round-robin' })
await sc.parallelize([0, 1], 2).foreach((mark) => void Object.assign(globalThis, { mark, tasks: 0 }))
await spark.configure({ scheduler: 'priority' })
const doomed = (await spark.jobs()).at(-1).stages[0].tasks.find(({ executor }) => executor === 1).partition
function spin(ms) {
  const isStuck = globalThis.mark === doomed && globalThis.tasks++ > 0
  for (const end = Date.now() + ms; isStuck || Date.now() < end; );
}`,
    `const sums = sc.parallelize([...Array(16).keys()], 16).map((n) => (spin(200), [n % 2, n])).reduceByKey((a, b) => a + b)
console.log((await sums.collect()).sort().join(' '))`,
    `const pinned = sums.mapValues((sum) => -sum).cache(); await pinned.count()
await spark.read.graph('samples/flights/routes.csv').pageRank({ maxIter: 5 }).vertices.count()`,
  );
  const panel = page.getByRole('complementary', { name: 'Monitor' });
  const inline = app.cell(2).getByRole('group', { name: 'Jobs' });
  const tab = (name: string) => panel.getByRole('tab', { name });

  await test.step('one executor is slowed and the other killed in mid-job, and the answer is right', async () => {
    await app.runCell(1);
    await app.idle();
    await app.button('Outline').click();
    await app.button('2 executors').click();
    await expect(app.button('Outline')).toHaveAttribute('aria-pressed', 'false');
    await page.getByLabel('Slow executor 2').selectOption('2');
    await expect(page.getByLabel('Slow executor 2')).toHaveValue('2');
    await app.cell(2).press('Control+Enter');
    await expect(inline.getByRole('listitem').first()).toHaveText(/Executor 1: [1-9]/);
    await app.button('Kill executor 1').click();
    await expect(app.output(2)).toHaveText('0,56 1,64');
    await expect(inline.getByRole('listitem')).toHaveText([/Executor 1 lost/, /Executor 2 slowed 2×/, /Executor 3:/]);
    await expect(inline).toContainText(/[1-9]\d* lost, [1-9]\d* retried/);
    await expect(panel.getByRole('list', { name: 'Ended executors' })).toContainText(/Executor 1.*it was killed/);
    await app.button('Add an executor').click();
    await expect(panel.getByRole('row', { name: /^4 / })).toBeVisible();
    expect((await new AxeBuilder({ page }).include('.monitor-panel').analyze()).violations).toEqual([]);
  });

  await test.step('the timeline zooms and pans by pointer and by keyboard', async () => {
    const picture = inline.getByRole('img');
    await picture.hover({ position: { x: 30, y: 27 } });
    await expect(page.getByRole('tooltip')).toContainText(/partition \d+.*on executor 2/);
    await picture.dblclick({ position: { x: 0, y: 27 } });
    await expect(picture).toHaveAccessibleName(/from 0\.0 ms of/);
    await picture.dragTo(picture, { sourcePosition: { x: 200, y: 27 }, targetPosition: { x: 20, y: 27 } });
    await expect(picture).toHaveAccessibleName(/from [1-9].* of/);
    await page.keyboard.press('0');
    await expect(picture).not.toHaveAccessibleName(/from/);
    await page.keyboard.press('n');
    await expect(page.getByRole('tooltip')).toContainText('on executor 1');
    await page.keyboard.press('Enter');
    await expect(picture).toHaveAccessibleName(/from/);
  });

  await test.step('a stage tells its shuffle and task times, and leads to its line', async () => {
    await tab('Jobs').click();
    await panel
      .getByRole('group', { name: 'Stage graph' })
      .getByRole('button', { name: /retried/ })
      .click();
    const details = panel.getByRole('region', { name: 'Stage details' });
    await expect(details).toContainText(/shuffle write [1-9].*Median\d+ ms/);
    await app.button('Show the longest task').click();
    await expect(panel.getByRole('tooltip')).toBeVisible();
    expect((await new AxeBuilder({ page }).include('.monitor-panel').analyze()).violations).toEqual([]);
    await details.getByRole('button', { name: 'cell 2, line 1' }).first().click();
    await expect(app.cell(2).locator('.monaco-editor:focus-within')).toBeVisible();
  });

  await test.step('the next cell skips the shuffle, pins a result and converges', async () => {
    await app.runCell(3);
    await app.idle();
    await expect(panel.getByRole('group', { name: 'Convergence of PageRank' })).toContainText('5 rounds');
    const residual = app.cell(3).getByRole('slider', { name: 'Residual' });
    await residual.press('Home');
    await expect(residual).toHaveAttribute('aria-valuetext', /^Round 1: 0\.\d+|^Round 1: 1\.\d+/);
    await app
      .cell(3)
      .getByRole('button', { name: /skipped/ })
      .click();
    await expect(
      app
        .cell(3)
        .getByRole('row', { name: /skipped/ })
        .first(),
    ).toBeVisible();
    await tab('Memory').click();
    await expect(panel.getByRole('table', { name: 'Pinned by cache()' })).toContainText('cell 3, line 1');
    const { violations } = await new AxeBuilder({ page }).include('.monitor-panel').include('.run-monitor').analyze();
    expect(violations).toEqual([]);
  });

  await test.step('the trace has the lost task, and Escape closes the panel', async () => {
    const [saved] = await Promise.all([
      page.waitForEvent('download'),
      app.button('Export a trace for Perfetto').click(),
    ]);
    const { traceEvents } = JSON.parse(readFileSync(await saved.path(), 'utf8'));
    expect(traceEvents).toContainEqual(
      expect.objectContaining({ ph: 'X', tid: 1, name: expect.stringContaining('(lost)') }),
    );
    await page.keyboard.press('Escape');
    await expect(panel).toBeHidden();
  });
});
