import { readFile } from 'node:fs/promises';
import type { Locator } from '@playwright/test';
import { expectAccessible } from './support/accessibility.ts';
import { expect, test } from './support/app.ts';

const PHONE = { width: 390, height: 844 };

const CHARTS = `
const purposes = ['Small business', 'Debt consolidation', 'Home improvement', 'Renewable energy', 'Major purchase', 'Car', 'Medical', 'Very '.repeat(40) + 'long'];
const loans = purposes.flatMap((purpose, i) => ['North America', 'Europe and the Middle East'].map((region) => ({ purpose, region, amount: (i + 4) * 2.5e6 })));
display(Plot.barY(loans, { x: 'purpose', y: 'amount' }));
display(Plot.barX(loans, { y: 'purpose', x: 'amount', fx: 'region' }));
display(Plot.dot(loans, { x: 'amount', y: 'amount', fy: 'region', fill: 'amount' }).plot({ color: { legend: true } }));
Plot.barX(loans, { y: 'purpose', x: 'amount', fill: 'region' }).plot({ marginLeft: 10, y: { axis: 'both' } })`;

/** The labels that stick out of their chart, or cover an upright one. */
function misplacedLabels(output: Locator): Promise<string[]> {
  return output.locator('.plot-view').evaluateAll((views) =>
    views.flatMap((view) => {
      const frame = view.getBoundingClientRect();
      const texts = [...view.querySelectorAll('text')];
      const upright = texts.filter((text) => !/rotate\(-40/.test(text.getAttribute('transform') ?? ''));
      const isMisplaced = (text: SVGTextElement): boolean => {
        const a = text.getBoundingClientRect();
        const covers = (other: SVGTextElement): boolean => {
          const b = other.getBoundingClientRect();
          const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
          return other !== text && across > 4 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4;
        };
        const overhang = Math.max(
          frame.left - a.left,
          a.right - frame.right,
          frame.top - a.top,
          a.bottom - frame.bottom,
        );
        return overhang > 1.5 || (upright.includes(text) && upright.some(covers));
      };
      return texts.filter(isMisplaced).map((text) => text.textContent);
    }),
  );
}

test('charts fit their labels, and have the colours of the app', async ({ app, page }) => {
  await app.openCells(CHARTS);
  await app.runAll();
  const output = app.output(1);
  const bar = output.locator('[aria-label=bar] rect').first();
  await expect(output.locator('.plot-view > *')).toHaveCount(4);
  await expect(output.locator('.plot-view').first()).toContainText(/55,000,000.*Small business/);
  await expect.poll(() => misplacedLabels(output)).toEqual([]);
  await expect(bar).toHaveCSS('color', 'rgb(232, 112, 42)');
  await expect(output.locator('[aria-label=bar] rect').last()).toHaveAttribute('fill', '#4e79d6');

  await page.setViewportSize(PHONE);
  await page.emulateMedia({ colorScheme: 'dark' });
  await expect(output.locator('.plot-view > svg').first()).toHaveAttribute('width', /^[23]\d\d$/);
  await expect.poll(() => misplacedLabels(output)).toEqual([]);
  await expect(bar).toHaveCSS('color', 'rgb(240, 138, 69)');
});

test('a table is filtered, keeps its sort and filter when a control changes, and is charted', async ({ app, page }) => {
  await app.openCells(
    `const rows = input.select({ label: 'Rows', options: [5000, 0, 3000] });
rows ? spark.range(rows).selectExpr("concat('Café ', id) AS shop", 'id * 2 AS sales') : []`,
  );
  await app.runAll();
  const output = app.output(1);
  const shops = output.getByRole('gridcell', { name: /^Café/ });
  await output.getByRole('columnheader', { name: 'sales' }).click();
  await output.getByRole('columnheader', { name: 'sales' }).click();
  await output.getByRole('button', { name: 'Filter', exact: true }).click();
  await page.keyboard.type('cafe shop:999 sales > 2000');
  await expect(output).toContainText('4 of 5,000 rows');
  await expect(shops).toHaveText(['Café 4999', 'Café 3999', 'Café 2999', 'Café 1999']);
  await expectAccessible(page);

  await output.getByLabel('Rows', { exact: true }).first().selectOption('0');
  await expect(output.getByRole('grid')).toHaveCount(0);
  await output.getByLabel('Rows', { exact: true }).first().selectOption('3000');
  await expect(shops).toHaveText(['Café 2999', 'Café 1999']);
  await output.getByRole('button', { name: 'Summarise columns' }).click();
  await expect(output).toContainText('mean 4,998');
  // A summary is a cell too, and starts with a shop's name.
  await output.getByRole('button', { name: 'Hide summaries' }).click();
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    output.getByRole('button', { name: 'Download' }).click(),
  ]);
  expect(await readFile(await download.path(), 'utf8')).toBe(
    '\uFEFF"shop","sales"\r\n"Café 2999",5998\r\n"Café 1999",3998\r\n',
  );

  await output.getByRole('button', { name: 'Chart' }).click();
  await expect(app.output(2).locator('[aria-label="y-axis tick label"] text')).toHaveText(['Café 2999', 'Café 1999']);

  await output.getByLabel('Filter the rows').fill('nowhere');
  await expect(output).toContainText('No row passes the filter.');
  await page.keyboard.press('Escape');
  await expect(shops.nth(1)).toHaveText('Café 2998');
  await output.getByRole('button', { name: 'Chart' }).click();
  await expect(app.output(2).locator('[aria-label=bar] rect')).toHaveCount(20);
  await expect(app.output(2).locator('[aria-label="y-axis tick label"] text').first()).toHaveText('Café 2999');
});

const HEBREW = 'שלום עולם';
const HUB = `
const spokes = ['${HEBREW}', 'Annabel', ...Array.from({ length: 58 }, (_, i) => 'v' + i)].map((dst) => ({ src: 'hub', dst }));
const edges = [...spokes, ...spokes, ...spokes, spokes[0], { src: 'Anna', dst: 'far' }];
Graph.fromEdges(spark.createDataFrame(edges)).view({ size: 'degree', limit: 61 })`;

test('a graph names its vertices, says what it shows, finds the best match and fits a phone', async ({ app, page }) => {
  // Keeps on each canvas the texts that it now shows. Each drawing begins by scaling it.
  await page.evaluate(() => {
    // oxlint-disable-next-line typescript/unbound-method -- both are applied to a context below
    const { fillText, scale } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.scale = function (...args) {
      this.canvas.dataset.texts = '';
      scale.apply(this, args);
    };
    CanvasRenderingContext2D.prototype.fillText = function (...args) {
      if (this.canvas.dataset) this.canvas.dataset.texts += `${this.direction}:${args[0]}|`;
      fillText.apply(this, args);
    };
  });
  await page.emulateMedia({ reducedMotion: 'reduce' });
  await app.openCells(HUB);
  await app.runAll();
  const view = app.output(1);
  const stage = view.getByRole('application');
  const labels = stage.locator('[data-texts]');
  await stage.scrollIntoViewIfNeeded();
  await expect(view).toContainText('Showing 61 of 63 vertices and 181 of 182 edges');
  await expect(view).toContainText(/the top 31 by degree, and the 30 with the most edges to those.*into 60 lines/);
  await expect(labels).toHaveAttribute('data-texts', new RegExp(`^ltr:hub\\|rtl:${HEBREW}\\|`));
  const before = await labels.getAttribute('data-texts');
  await expect(async () => {
    await stage.press('-');
    expect(await labels.getAttribute('data-texts')).not.toBe(before);
  }).toPass();
  await expect(labels).toHaveAttribute('data-texts', /^ltr:hub\|/);

  await stage.press('Enter');
  const details = view.getByRole('group', { name: 'Vertex hub' });
  await expect(labels).toHaveAttribute('data-texts', /^([^|]+\|){30}/);
  await details.getByRole('button', { name: 'List all 60' }).click();
  await expect(details.getByRole('listitem')).toHaveCount(60);
  await expect(details.getByRole('listitem').last()).toContainText('3 edges');

  await page.setViewportSize(PHONE);
  await expect(async () => {
    const [picture, panel] = [(await stage.boundingBox())!, (await details.boundingBox())!];
    expect(panel.y).toBeGreaterThanOrEqual(picture.y + picture.height - 1);
  }).toPass();

  await view.getByRole('combobox', { name: 'Find a vertex' }).fill('anna');
  await page.keyboard.press('Enter');
  await expect(view.getByRole('group', { name: 'Vertex Anna', exact: true })).toBeVisible();
  await expect(view).toContainText('63 vertices · 182 edges');

  await app.type(1, '1');
  await expect(async () => {
    await page.keyboard.press('Escape');
    await app.chooseFromMenu('History');
    await expect(page.locator('.text-preview')).toBeVisible({ timeout: 2000 });
  }).toPass();
  expect((await page.locator('.text-preview').boundingBox())!.width).toBeGreaterThan(280);
});
