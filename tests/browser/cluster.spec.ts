import { expect, test } from './support/app.ts';

test('Stop ends an endless loop in a cell and then in a task, and keeps the variables', async ({ app }) => {
  await app.openCells(
    'const kept = 6',
    "console.log('looping');\nwhile (true) {}",
    'await sc.parallelize([1, 2], 2).map(() => { while (true) {} }).count()',
    'kept * (await sc.parallelize([3, 4]).sum())',
  );
  await app.button('Run all').click();
  await expect(app.output(2)).toContainText('looping');
  await app.button('Stop').click();
  await expect(app.cell(2)).toHaveAttribute('data-status', 'stopped');

  await app.runCell(3);
  await expect(app.cell(3).getByRole('progressbar')).toBeVisible();
  await expect(app.cell(3).getByRole('listitem').first()).toContainText('Executor');
  await app.button('Stop').click();
  await expect(app.cell(3)).toHaveAttribute('data-status', 'stopped');

  await app.runCell(4);
  await expect(app.output(4)).toHaveText('42');
  await expect(app.cell(2)).toContainText('while (true) {}');
  await expect(app.page.getByText('kernel was restarted')).toBeHidden();
});

test('all three modes give the same answers, with the same variables', async ({ app, page }) => {
  await app.openCells(
    'const path = Graph.fromEdges(spark.createDataFrame([{ src: 1, dst: 2 }, { src: 2, dst: 3 }]));\nconst step = 3;',
    `const ranks = await path.pageRank().vertices.orderBy('id').collect();
const sum = await sc.parallelize([1, 2, 3, 4]).map((n) => n * step).sum();
console.log((await spark.configure()).mode, sum, ranks.map(({ pagerank }) => pagerank.toFixed(4)).join(' '))`,
  );
  await page.getByRole('button', { name: /\d executors/ }).click();
  for (const mode of ['cluster', 'local', 'client']) {
    await page.getByLabel('Mode').selectOption(mode);
    await expect(page.getByLabel('Mode')).toHaveValue(mode);
    await app.cell(2).press('Control+Enter');
    await expect(app.output(2)).toHaveText(`${mode} 30 0.1844 0.3412 0.4744`);
    await app.idle();
  }
});
