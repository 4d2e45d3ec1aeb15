import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { serveApp, type LocalServer } from '../browser/support/static-server.ts';
import { TIMEOUT_MS, type Browser, type LaunchOptions } from './browsers/browser.ts';
import { firefoxPath, launchFirefox } from './browsers/firefox.ts';
import { PLAIN_HTTP_URL, publish, serveAsProxy } from './browsers/hosts.ts';
import { HELPERS, MISTAKES } from './browsers/mistakes.ts';
import { fence, outputOf, Tab } from './browsers/tab.ts';
import { hasWebKit, launchWebKit } from './browsers/webkit.ts';

const SLOW = { timeout: 2 * TIMEOUT_MS };

let app: LocalServer;
let proxy: LocalServer;
let tab: Tab;

beforeAll(async () => {
  const folder = mkdtempSync(join(tmpdir(), 'kindling-browsers-'));
  execFileSync('npx', ['vite', 'build', '--outDir', folder], {
    env: { ...process.env, NODE_ENV: 'production' },
    stdio: 'pipe',
  });
  [app, proxy] = await Promise.all([serveApp({ folder }), serveAsProxy(folder)]);
  return async () => {
    await Promise.all([app.stop(), proxy.stop()]);
    rmSync(folder, { recursive: true });
  };
}, SLOW.timeout);

/** One browser serves a whole group, and is on the app when the first journey begins. */
function useBrowser(launch: (options: LaunchOptions) => Promise<Browser>): void {
  let browser: Browser | undefined;
  beforeAll(async () => {
    browser = await launch({ proxy: new URL(proxy.url).host });
    tab = new Tab(browser);
    await tab.visit(app.url);
  }, SLOW.timeout);
  afterEach(async () => {
    expect(await tab.uncaughtErrors()).toEqual([]);
  });
  afterAll(() => browser?.close());
}

async function expectLineOf({ line, message }: (typeof MISTAKES)[number], cell: number, inCell: number): Promise<void> {
  await tab.run(cell, 'failed');
  const [text] = await tab.texts(`${outputOf(cell)} .error-view p`);
  const [place] = await tab.texts(`${outputOf(cell)} .error-view button`);
  expect.soft(text).toMatch(message);
  expect.soft(text).not.toContain('$kindling');
  expect.soft(place, text).toBe(`in cell ${inCell}, line ${line}`);
}

async function expectOneThread(reason: string): Promise<void> {
  await tab.expectText('.notices', reason);
  await tab.expectText('.top-bar', 'One thread');
  const failing = 'await sc.parallelize([1], 1).map((n) => {\n  throw new Error("in a task")\n}).collect()';
  const ranks =
    "(await Graph.fromEdges(spark.createDataFrame([{ src: 1, dst: 2 }, { src: 2, dst: 1 }])).pageRank().vertices.collect()).map((v) => v.pagerank).join(' and ')";
  await tab.open('Alone', fence('SELECT sum(id) AS total FROM range(10)', 'sql') + fence(ranks) + fence(failing));
  await tab.run(1);
  await tab.expectText(outputOf(1), '45');
  expect(await tab.run(2)).toContain('0.5 and 0.5');
  expect(await tab.run(3, 'failed')).toMatch(/line 2.*in a task/i);
}

describe.for([
  {
    name: 'WebKit',
    isInstalled: hasWebKit,
    // As in Safari's private windows, there is no private file system, and IndexedDB takes no blobs.
    isPrivateWindow: true,
    launch: (options: LaunchOptions) => launchWebKit({ ...options, sharesMemory: true }),
  },
  { name: 'Firefox', isInstalled: firefoxPath !== undefined, isPrivateWindow: false, launch: launchFirefox },
])('$name', ({ isInstalled, isPrivateWindow, launch }) => {
  describe.runIf(isInstalled)('from a host that sets no headers', SLOW, () => {
    useBrowser(launch);

    test('the welcome notebook runs, with its chart and its graph view', async () => {
      await tab.expectText('.top-bar', /\d executors/);
      await tab.press('Run all');
      await tab.expectText('main[aria-busy=false] :is([data-status=done], [data-status=failed])');
      expect(await tab.texts('.output[data-kind=error]')).toEqual([]);
      await tab.scrollTo(outputOf(1));
      await tab.expectText(outputOf(1), 'Hartsfield');
      await tab.expectText('.output', /Test RMSE: 0\.\d+ stars/);
      await tab.scrollTo('.output[data-kind=plot]');
      await tab.expectText('.output[data-kind=plot] svg rect');
      await tab.scrollTo('.output[data-kind=graph]');
      const hasWebGl = await tab.evaluate(() => document.createElement('canvas').getContext('webgl2') !== null);
      await tab.expectText(
        `.output[data-kind=graph] ${hasWebGl ? '.graph-explorer[aria-busy=false] canvas' : 'table'}`,
      );
    });

    test('tasks run on several executors', async () => {
      // The usual scheduler may leave out an executor that it has measured as slow.
      const source = `await spark.configure({ scheduler: 'round-robin' })
await sc.range(0, 1000000, 1, 16).map((n) => n + 1).sum()
await spark.configure({ scheduler: 'priority' })
const tasks = (await spark.jobs()).flatMap((job) => job.stages).flatMap((stage) => stage.tasks)
console.log('Several:', new Set(tasks.map((task) => task.executor)).size > 1)`;
      await tab.open('Executors', fence(source));
      expect(await tab.run(1)).toContain('Several: true');
    });

    test('errors point at their cell and line, also from inside a task', async () => {
      await tab.open(
        'Mistakes',
        [HELPERS, ...MISTAKES.map(({ source }) => source)].map((source) => fence(source)).join(''),
      );
      await tab.run(1);
      for (const [i, mistake] of MISTAKES.entries())
        await expectLineOf(mistake, i + 2, mistake.isInHelpers ? 1 : i + 2);
    });

    test('Stop ends a loop in a cell and one in a task, and the variables stay', async () => {
      const loops = [
        "console.log('looping')\nawait new Promise((go) => setTimeout(go))\nwhile (true) {}",
        'await sc.parallelize([1], 1).map(() => { while (true) {} }).count()',
      ];
      await tab.open(
        'Loops',
        ['const kept = 42', ...loops, 'await sc.parallelize([kept]).first()'].map((source) => fence(source)).join(''),
      );
      await tab.run(1);
      await tab.press('Run cell', '[aria-label="Cell 2"]');
      await tab.expectText(outputOf(2), 'looping');
      await tab.press('Stop');
      await tab.ends(2, 'stopped');
      await tab.press('Run cell', '[aria-label="Cell 3"]');
      await tab.expectText('[aria-label="Cell 3"][data-status=running] .run-monitor');
      await tab.press('Stop');
      await tab.ends(3, 'stopped');
      expect(await tab.run(4)).toContain('42');
      expect(await tab.texts('.notices')).not.toContainEqual(expect.stringContaining('kernel'));
    });

    test('Python runs in cells and tasks, and is confined there', async () => {
      const sums = 'sorted(sc.range(0, 10, 1, 2).map(lambda n: (n % 2, n)).reduceByKey(lambda a, b: a + b).collect())';
      const storage =
        'import js\nhasattr(js, "caches"), sc.range(1).map(lambda _: hasattr(__import__("js"), "caches")).first()';
      await tab.open('Python', fence(sums, 'python') + fence(storage, 'python'));
      expect(await tab.run(1)).toContain('[(0, 20), (1, 25)]');
      expect(await tab.run(2)).toContain('(False, False)');
    });

    test('a dropped file gets a cell, and SQL can query it', async () => {
      await tab.open('Empty', '');
      await tab.drop('sales.csv', 'shop,town,amount\nA,Zoë,1200\nB,Ulm,34\n');
      await tab.press('Add cell and run');
      await tab.expectText('main[aria-busy=false] .output', 'Zoë');
      const view = "spark.read.csv('sales.csv').createOrReplaceTempView('money')";
      await tab.open('Sales', fence(view) + fence("SELECT concat('total ', sum(amount)) AS answer FROM money", 'sql'));
      await tab.run(2);
      await tab.expectText(outputOf(2), 'total 1234');
    });

    test('a reload keeps the notebook, and its file unless the page said that it could not', async () => {
      await tab.open('Kept', fence("`${await spark.read.csv('kept.csv').count()} rows`"));
      await tab.drop('kept.csv', 'x\n1\n2\n');
      if (isPrivateWindow) await tab.expectText('.notices', 'could not be copied into this browser');
      else await tab.expectStoredFile('kept.csv');
      await tab.expectText('.top-saved');
      await tab.visit();
      await tab.expectText('.top-title', 'Kept');
      expect(await tab.run(1, isPrivateWindow ? 'failed' : 'done')).toMatch(
        isPrivateWindow ? /kept.csv.*dropped on the page again/ : /2 rows/,
      );
    });

    const tables =
      fence("await spark.range(1000).write.saveAsTable('t')") + fence("`${await spark.table('t').count()} rows`");

    test.skipIf(isPrivateWindow)('a saved table outlives a reload', async () => {
      await tab.open('Tables', tables);
      await tab.run(1);
      await tab.expectText('.top-saved');
      await tab.visit();
      expect(await tab.run(2)).toContain('1000 rows');
    });

    test.runIf(isPrivateWindow)('saving a table says why it cannot', async () => {
      await tab.open('Tables', tables);
      expect(await tab.run(1, 'failed')).toContain('this browser has no private file system');
    });

    test('a notebook on a host that caches for ten minutes is opened, and its update is taken at once', async () => {
      const lesson = (edition: string): string =>
        `# Lesson\n\n${edition} edition.\n\n${fence("`${await spark.read.csv('marks.csv').count()} marks`")}`;
      const files = { '/lesson.md': lesson('First'), '/marks.csv': 'mark\n1\n2\n' };
      const site = await publish(files);
      onTestFinished(() => site.stop());
      const link = `#open=${site.url}lesson.md`;
      await tab.visit(`${app.url}?first${link}`);
      await tab.press('Allow');
      await tab.expectText('main', 'First edition');
      expect(await tab.run(1)).toContain('2 marks');
      await tab.expectText('.top-saved');

      Object.assign(files, { '/lesson.md': lesson('Second'), '/marks.csv': 'mark\n1\n2\n3\n' });
      await tab.visit(`${app.url}?second${link}`);
      await tab.press('Allow');
      await tab.press('See what changed');
      await tab.press('Update, and keep my edits');
      await tab.expectText('main', 'Second edition');
      await tab.press('Run all');
      await tab.expectText(outputOf(1), '3 marks');
    });

    test('plain HTTP runs on one thread', async () => {
      await tab.visit(PLAIN_HTTP_URL);
      await expectOneThread('that takes HTTPS or localhost');
    });
  });
});

describe.runIf(hasWebKit)('WebKit without SharedArrayBuffer', SLOW, () => {
  useBrowser((options) => launchWebKit({ ...options, sharesMemory: false }));

  test('an isolated page runs on one thread', () => expectOneThread('This browser does not let threads share memory'));
});
