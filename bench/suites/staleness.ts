import type { Page } from '@playwright/test';
import { withTab } from '../harness/chromium.ts';
import type { Row, Suite } from '../harness/suite.ts';

const READERS = 100;

const VALUES = {
  'A number, with nothing to watch': '1',
  '1,000 rows': 'Array.from({ length: 1e3 }, (_, i) => ({ user: i, item: i % 999, rating: i / 2 }))',
  '100,000 rows': 'Array.from({ length: 1e5 }, (_, i) => ({ user: i, item: i % 999, rating: i / 2 }))',
  'A million numbers': 'Array.from({ length: 1e6 }, (_, i) => i / 2)',
  'A million numbers, typed': 'Float64Array.from({ length: 1e6 }, (_, i) => i / 2)',
  'A million rows, too many to watch': 'Array.from({ length: 1e6 }, (_, i) => ({ user: i }))',
};

/** The times between cells, which include the page's own work. The first value shows how much that is. */
async function timeCells(page: Page, value: string, source: string): Promise<Row> {
  const cells = [
    `const data = ${source}; const made = performance.now()`,
    'const start = performance.now()',
    ...Array.from({ length: READERS }, (_, i) => `const own${i} = [data.length]`),
    `console.log('Times' + ':', start - made, (performance.now() - start) / ${READERS})`,
  ];
  const buffer = Buffer.from(cells.map((cell) => `~~~ts\n${cell}\n~~~\n`).join('\n'));
  const before = page.url();
  await page.getByLabel('Open notebook').setInputFiles({ name: 'watch.md', mimeType: 'text/markdown', buffer });
  await page.waitForURL((url) => url.href !== before);
  await page.getByRole('button', { name: 'Run all', exact: true }).click();
  const printed = await page.getByText('Times:').textContent({ timeout: 120_000 });
  const [making, reading] = printed!.split(' ').slice(1).map(Number);
  return { value, 'after the cell that makes it, ms': making, [`each of ${READERS} cells that use it, ms`]: reading };
}

export const cases: Suite = {
  watching: () =>
    withTab(async ({ page }) => {
      const rows: Row[] = [];
      for (const [value, source] of Object.entries(VALUES)) rows.push(await timeCells(page, value, source));
      return rows;
    }),
};
