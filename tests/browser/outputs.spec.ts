import AxeBuilder from '@axe-core/playwright';
import { expect, test } from './support/app.ts';

const STAR = 'Graph.fromEdges(spark.createDataFrame([1, 2, 3, 4].map((src) => ({ src, dst: 0 })))).pageRank()';

test('tables, SQL, charts, graphs and checks are shown, accessibly in both themes', async ({ app, page }) => {
  await app.openMarkdown(
    [
      '# Outputs',
      '```ts',
      "const rows = [{ id: 2n ** 53n + 1n, day: new Date('2024-02-29'), note: null }, { id: 1n, day: null, note: '<b>' }];",
      "spark.createDataFrame(rows).createOrReplaceTempView('days')",
      '```\n```sql latest\nSELECT * FROM days ORDER BY id DESC\n```\n```ts',
      "check.equal('two rows', await latest.count(), 2);",
      "Plot.barY([{ name: 'only', n: 3 }], { x: 'name', y: (row) => row.n * 41, tip: true }).plot({ height: 120 })",
      '```\n```ts',
      `${STAR}.view({ size: 'pagerank', limit: 3 })`,
      '```',
    ].join('\n'),
  );
  await app.runAll();
  await expect(app.output(2).getByRole('columnheader')).toHaveText([
    /id (bigint|long)/,
    /day (date|timestamp)/,
    'note string',
  ]);
  await expect(app.output(2).locator('tbody td[title]')).toHaveText([
    '9007199254740993',
    '2024-02-29',
    'null',
    '1',
    'null',
    '<b>',
  ]);
  await expect(app.output(3).getByRole('img', { name: 'Passed' })).toBeVisible();
  await app.output(3).locator('rect').hover();
  await expect(app.output(3).locator('[aria-label=tip]')).toContainText('123');
  await expect(app.output(4)).toContainText('Showing 3 of 5 vertices and 2 of 4 edges');

  await test.step('a graph holds its WebGL context only while it is near the screen', async () => {
    await page.setViewportSize({ width: 1280, height: 500 });
    await app.output(4).scrollIntoViewIfNeeded();
    await expect(app.output(4).locator('canvas').first()).toBeVisible();
    await page.evaluate(() => scrollTo(0, 0));
    await expect(app.output(4).locator('canvas')).toHaveCount(0);
  });

  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    await expect(page.locator('html')).toHaveAttribute('data-theme', colorScheme);
    const { violations } = await new AxeBuilder({ page }).analyze();
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    expect(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))).toEqual([]);
  }
});

test('without WebGL a graph is a table, and says why', async ({ app, page }) => {
  await page.evaluate(() => {
    const getContext = Reflect.get(HTMLCanvasElement.prototype, 'getContext');
    HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
      return kind === 'webgl2' ? null : getContext.call(this, kind, ...rest);
    };
  });
  await app.openCells(`${STAR}.view({ size: 'pagerank' })`);
  await app.runAll();
  await expect(app.output(1)).toContainText('needs WebGL 2');
  await expect(app.output(1).locator('tbody tr')).toHaveCount(5);
  await expect(app.output(1).locator('tbody td').first()).toHaveText('0');
});
