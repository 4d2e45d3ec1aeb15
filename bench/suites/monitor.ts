import type { Page } from '@playwright/test';
import { withTab, type Tab } from '../harness/chromium.ts';
import { rmatInput } from '../harness/inputs.ts';
import type { Row, Suite } from '../harness/suite.ts';

const TASKS = 100_000;
const FRAMES = 240;
const WELCOME_RUNS = 3;

/** Until the editors have loaded, or the monitor has had its last look. */
const SETTLE_MS = 3000;

type Turn = Pick<WheelEventInit, 'ctrlKey' | 'deltaX' | 'deltaY'>;

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });

function quantile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];
}

/** Runs in the page: a turn of the wheel in each frame. Gives the times between frames, and the views that were shown. */
async function turnWheel(timeline: HTMLElement, turns: Turn[]): Promise<{ times: number[]; views: number }> {
  const { left, top, width } = timeline.getBoundingClientRect();
  const place = { clientX: left + width / 2, clientY: top + 5, cancelable: true };
  const [times, views] = [[] as number[], new Set<string | null>()];
  await new Promise(requestAnimationFrame);
  for (const turn of turns) {
    const start = performance.now();
    timeline.dispatchEvent(new WheelEvent('wheel', { ...place, ...turn }));
    await new Promise(requestAnimationFrame);
    times.push(performance.now() - start);
    views.add(timeline.querySelector('canvas')!.ariaLabel);
  }
  return { times, views: views.size };
}

function frameTimes(): Promise<Row[]> {
  return withTab(async ({ page, run }) => {
    await page.setViewportSize({ width: 1600, height: 900 });
    await button(page, 'Monitor').click();
    const longest = await longestTaskDuring(page, () =>
      run(`const rdd = sc.range(${TASKS}).repartition(1000)
        for (let job = 0; job < ${TASKS / 1000}; job++) await rdd.map((n) => n + job).count()
        report(0)`),
    );
    await page.waitForTimeout(SETTLE_MS);
    const panel = page.getByRole('complementary', { name: 'Monitor' });
    const lanes = await panel.getByRole('list', { name: 'Executor lanes' }).getByRole('listitem').allTextContents();
    const tasks = lanes.reduce((total, lane) => total + Number(/([\d,]+) task/.exec(lane)![1].replaceAll(',', '')), 0);
    if (tasks < TASKS) throw new Error(`The timeline has only ${tasks} tasks.`);

    const repeat = (count: number, turn: Turn): Turn[] => Array.from({ length: count }, () => turn);
    const zoom = (count: number, deltaY: number): Turn[] => repeat(count, { ctrlKey: true, deltaY });
    const moves = {
      'Zoom from all to single tasks, and back': [...zoom(FRAMES / 2, -14), ...zoom(FRAMES / 2, 14)],
      'Pan, with half in view': [
        ...zoom(1, -120),
        ...repeat(FRAMES / 3, { deltaX: 3 }),
        ...repeat((2 * FRAMES) / 3, { deltaX: -3 }),
      ],
    };
    const rows: Row[] = [];
    for (const [move, turns] of Object.entries(moves)) {
      const { times, views } = await panel.getByRole('application').evaluate(turnWheel, turns);
      if (views < 10) throw new Error(`The timeline hardly moved: ${move}.`);
      const frames = {
        'median frame ms': quantile(times, 0.5),
        '95% ms': quantile(times, 0.95),
        'longest ms': quantile(times, 1),
      };
      rows.push({ move, tasks, ...frames });
    }
    return [...rows, { move: 'Longest main-thread task while they ran, at most', tasks, 'longest ms': longest }];
  });
}

/**
 * From the click on Run all. Browsers report only tasks of 50 ms or more, so for less this is the longest gap between
 * the ticks of a timer, which no task can exceed.
 */
async function longestTaskDuring(page: Page, work: () => Promise<unknown>): Promise<number> {
  const watch = await button(page, 'Run all').evaluateHandle((runAll) => {
    const seen = { gap: 0, task: 0 };
    runAll.addEventListener('pointerdown', () => {
      let last = performance.now();
      setInterval(() => {
        seen.gap = Math.max(seen.gap, performance.now() - last);
        last = performance.now();
      }, 10);
      new PerformanceObserver((list) => {
        seen.task = Math.max(seen.task, ...list.getEntries().map(({ duration }) => duration));
      }).observe({ type: 'longtask' });
    });
    return seen;
  });
  await work();
  await page.waitForTimeout(SETTLE_MS);
  const { gap, task } = await watch.jsonValue();
  return task || Math.min(gap, 50);
}

async function pageRankWith(monitor: 'inline' | 'panel', { page, run }: Tab): Promise<Row> {
  if (monitor === 'panel') await button(page, 'Monitor').click();
  let [edges, milliseconds] = [0, 0];
  const longest = await longestTaskDuring(page, async () => {
    [edges, milliseconds] = await run<number[]>(`const start = performance.now()
      const graph = spark.read.graph('${rmatInput(20).name}')
      await graph.pageRank().vertices.count()
      report([await graph.numEdges(), performance.now() - start])`);
  });
  return {
    work: 'Load and PageRank',
    edges,
    monitor,
    'total ms': milliseconds,
    'longest main-thread task, at most, ms': longest,
  };
}

/** Runs in the page: from the click on Run all until the page shows that nothing runs. */
function timeRunAll(runAll: HTMLElement): Promise<number> {
  const main = document.querySelector('main')!;
  return new Promise((resolve) => {
    const start = performance.now();
    new MutationObserver(() => main.ariaBusy === 'false' && resolve(performance.now() - start)).observe(main, {
      attributeFilter: ['aria-busy'],
    });
    runAll.click();
  });
}

async function welcomeWith(monitor: 'inline' | 'panel'): Promise<Row> {
  const times: number[] = [];
  for (let run = 0; run < WELCOME_RUNS; run++) {
    await withTab(async ({ page }) => {
      if (monitor === 'panel') await button(page, 'Monitor').click();
      await page.waitForTimeout(SETTLE_MS);
      times.push(await button(page, 'Run all').evaluate(timeRunAll));
      if (await page.locator('.cell[data-status=failed]').count()) throw new Error('The welcome notebook failed.');
    });
  }
  return {
    work: 'Run all, on a first visit',
    monitor,
    'median ms': quantile(times, 0.5),
    'slowest ms': quantile(times, 1),
  };
}

export const cases: Suite = {
  frames: frameTimes,
  'main-thread': async () => [
    await withTab((tab) => pageRankWith('inline', tab)),
    await withTab((tab) => pageRankWith('panel', tab)),
  ],
  welcome: async () => [await welcomeWith('inline'), await welcomeWith('panel')],
};
