import type { Page } from '@playwright/test';
import { withTab } from '../harness/chromium.ts';
import type { Row, Suite } from '../harness/suite.ts';

const RUNS = 3;
/** Long enough for the tasks to have started. */
const RUNNING_MS = 200;

const ENDLESS_WORK = {
  'a loop in a cell': 'while (true);',
  'a loop in a task': 'await sc.parallelize([1, 2], 2).map(() => { while (true); }).count()',
  PageRank: "await spark.read.graph('samples/flights/routes.csv').pageRank({ maxIter: 1e6 }).vertices.count()",
};

/** Runs in the page: from the click on Stop until the page shows that nothing runs. */
function timeStop(button: HTMLElement): Promise<number> {
  const main = document.querySelector('main')!;
  return new Promise((resolve, reject) => {
    if (main.ariaBusy !== 'true') return reject(new Error(`The cell ended by itself: ${main.innerText}`));
    const start = performance.now();
    new MutationObserver(() => main.ariaBusy === 'false' && resolve(performance.now() - start)).observe(main, {
      attributeFilter: ['aria-busy'],
    });
    button.click();
  });
}

async function slowestStop(page: Page, mode: string, work: string): Promise<number> {
  // The first job waits for executors to replace those that the last stop ended.
  const source = `await spark.configure({ mode: '${mode}', executors: 2 }); await sc.parallelize([1]).count()
    console.log('Under', 'way'); ${work}`;
  const before = page.url();
  const file = { name: 'stop.md', mimeType: 'text/markdown', buffer: Buffer.from(`~~~ts\n${source}\n~~~\n`) };
  await page.getByLabel('Open notebook').setInputFiles(file);
  await page.waitForURL((url) => url.href !== before);
  let slowest = 0;
  for (let run = 0; run < RUNS; run++) {
    await page.getByRole('button', { name: 'Run all', exact: true }).click();
    await page.getByText('Under way').waitFor();
    await page.waitForTimeout(RUNNING_MS);
    slowest = Math.max(slowest, await page.getByRole('button', { name: 'Stop', exact: true }).evaluate(timeStop));
  }
  if (await page.getByText('kernel was restarted').isVisible()) throw new Error(`Stopping ${work} took a restart.`);
  return slowest;
}

function stopIn(mode: string): Promise<Row[]> {
  return withTab(async ({ page }) => {
    const rows: Row[] = [];
    for (const [name, work] of Object.entries(ENDLESS_WORK)) {
      rows.push({ 'Stop during': name, mode, [`slowest of ${RUNS}, ms`]: await slowestStop(page, mode, work) });
    }
    return rows;
  });
}

export const cases: Suite = Object.fromEntries(
  ['client', 'cluster', 'local'].map((mode) => [`stop-${mode}`, () => stopIn(mode)]),
);
