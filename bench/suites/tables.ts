import { withTab } from '../harness/chromium.ts';
import type { Row, Suite } from '../harness/suite.ts';

const ROWS = 20_000_000;
const CELL = `spark.range(${ROWS}).selectExpr('id', 'id * 7919 % 1000003 AS key', 'rand(1) AS score')`;

/** What a reader waits for in a long table, from the key or click until the rows are drawn. */
function browse(): Promise<Row[]> {
  return withTab(async ({ page }) => {
    const buffer = Buffer.from(`# Long\n\n~~~ts\n${CELL}\n~~~\n`);
    await page.getByLabel('Open notebook').setInputFiles({ name: 'long.md', mimeType: 'text/markdown', buffer });
    await page.getByRole('heading', { name: 'Long' }).waitFor();
    const grid = page.getByRole('grid');
    const rows: Row[] = [];
    async function time(step: string, act: () => Promise<unknown>): Promise<void> {
      const start = performance.now();
      await act();
      await page.waitForFunction(() =>
        document.querySelector('[role=grid][aria-busy=false]:not(:has(p.column-summary))'),
      );
      rows.push({ [`a table of ${ROWS.toLocaleString('en')} rows`]: step, ms: performance.now() - start });
    }
    const goTo = async (row: number): Promise<void> => {
      await page.getByLabel('Go to row').fill(String(row));
      await page.keyboard.press('Enter');
    };
    await time('run the cell', () => page.getByRole('button', { name: 'Run all' }).click());
    await time('first page beyond the preview', () => grid.press('Control+End'));
    await time('another page', () => goTo(ROWS / 2));
    await time('sort by a double: the top', () => page.getByRole('columnheader', { name: 'score' }).click());
    await time('sorted: first deep page', () => grid.press('Control+End'));
    await time('sorted: another page', () => goTo(ROWS / 2));
    await time('summarise three columns', () => page.getByRole('button', { name: 'Summarise columns' }).click());
    await time('then count their distinct values', () =>
      grid.getByText('counting…').last().waitFor({ state: 'hidden', timeout: 0 }),
    );
    await time('download as CSV', () =>
      Promise.all([
        page.waitForEvent('download', { timeout: 0 }),
        page.getByRole('button', { name: 'Download' }).click(),
      ]),
    );
    return rows;
  });
}

export const cases: Suite = { browse };
