import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import type { Page } from '@playwright/test';
import { withTab } from '../harness/chromium.ts';
import type { Row, Suite } from '../harness/suite.ts';

const RUNS = 5;
const CELLS = 100;
const FIRST_PAINT_BUDGET_KB = 300;
const OPENING_BUDGET_MS = 2000;

/** Runs in the page, before its own scripts: notes the start of the first frame that has a notebook. */
function noteFirstNotebook(): void {
  const observer = new MutationObserver(() => {
    if (!document.querySelector('main .cell')) return;
    requestAnimationFrame(() => performance.mark('notebook'));
    observer.disconnect();
  });
  observer.observe(document, { childList: true, subtree: true });
}

function scriptsBeforeNotebook(): string[] {
  const [{ startTime: shown }] = performance.getEntriesByName('notebook');
  const requests = performance.getEntriesByType('resource').filter(({ startTime }) => startTime < shown);
  return requests.map(({ name }) => new URL(name).pathname).filter((path) => path.endsWith('.js'));
}

function firstPaint(): Promise<Row[]> {
  return withTab(async ({ page }) => {
    await page.addInitScript(`(${noteFirstNotebook.toString()})()`);
    await page.reload();
    await page.locator('main .cell').first().waitFor();
    const paths = new Set(await page.evaluate(scriptsBeforeNotebook));
    const bytes = [...paths].reduce((sum, path) => sum + gzipSync(readFileSync(`dist/app${path}`)).length, 0);
    return [
      {
        'scripts asked for before the notebook shows': paths.size,
        'gzipped kB': bytes / 1000,
        'budget kB': FIRST_PAINT_BUDGET_KB,
      },
    ];
  });
}

/** Code cells of eight lines, each under a heading and a paragraph with a formula. */
function longNotebook(title: string): string {
  const sections = Array.from({ length: CELLS }, (_, i) =>
    [
      `## Step ${i}\n\nRoutes with more than **${i}** flights, as a share $n_{${i}} / N$ of all.\n`,
      `~~~ts\nconst routes${i} = spark.read\n  .csv('samples/flights/routes.csv')\n  .filter(F.col('count').gt(${i}))`,
      `  .groupBy('origin')\n  .agg(F.sum('count').as('flights'))\n  .orderBy(F.desc('flights'));`,
      `console.log(await routes${i}.count());\nroutes${i}.limit(5);\n~~~\n`,
    ].join('\n'),
  );
  return [`# ${title}\n`, ...sections].join('\n');
}

/** Runs in the page: the time of the first frame after every cell is there and the first has its editor. */
async function timeWhenEditable([title, cells]: readonly [string, number]): Promise<number> {
  while (
    document.querySelector('main h1')?.textContent !== title ||
    document.querySelectorAll('.cell[data-kind=code]').length < cells ||
    !document.querySelector('.cell .view-line')
  ) {
    await new Promise(requestAnimationFrame);
  }
  await new Promise(requestAnimationFrame);
  return performance.now();
}

async function timeFile(page: Page, title: string): Promise<number> {
  const file = { name: 'long.md', mimeType: 'text/markdown', buffer: Buffer.from(longNotebook(title)) };
  const start = await page.evaluate(() => performance.now());
  await page.getByLabel('Open notebook').setInputFiles(file);
  return (await page.evaluate(timeWhenEditable, [title, CELLS] as const)) - start;
}

function openLongNotebook(): Promise<Row[]> {
  return withTab(async ({ page }) => {
    const times = { 'from a file': [] as number[], 'with the page, from the start of a reload': [] as number[] };
    for (let run = 0; run < RUNS; run++) {
      const title = `Run ${run}`;
      times['from a file'].push(await timeFile(page, title));
      await page.reload({ waitUntil: 'commit' });
      times['with the page, from the start of a reload'].push(
        await page.evaluate(timeWhenEditable, [title, CELLS] as const),
      );
    }
    return Object.entries(times).map(([how, all]) => ({
      [`${CELLS} code cells and their prose, until editable`]: how,
      'median ms': all.toSorted((a, b) => a - b)[RUNS >> 1],
      [`slowest of ${RUNS}, ms`]: Math.max(...all),
      'budget ms': OPENING_BUDGET_MS,
    }));
  });
}

export const cases: Suite = { 'first-paint': firstPaint, 'open-100-cells': openLongNotebook };
