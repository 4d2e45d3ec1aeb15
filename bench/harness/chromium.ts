import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium, type BrowserContext, type Page } from '@playwright/test';
import sirv from 'sirv';
import { CHROMIUM_ARGUMENTS, findChromium } from '../../tooling/chromium.ts';
import { INPUTS_FOLDER, INPUTS_PREFIX } from './inputs.ts';
import { forgetPeak, peakBytes, residentBytes } from './process-memory.ts';
import { parseResult, RESULT_MARKER, type Measured } from './result.ts';

/**
 * What a benchmark's cell has besides the API. `timed(work, { runs, before })` gives a `Timing`; `before` is not timed,
 * and is the place to drop kept results. `report(value)` hands JSON back.
 */
const PRELUDE = `
await spark.configure({ executors: 2 })
const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1]
const report = (value) => console.log('${RESULT_MARKER}' + ' ' + JSON.stringify(value))
async function timed(work, { runs = 5, before = () => {} } = {}) {
  const times = []
  let value
  for (let run = 0; run <= runs; run++) {
    await before()
    const start = performance.now()
    value = await work()
    times.push(performance.now() - start)
  }
  return { first: times[0], median: median(times.slice(1)), value }
}`;

/** Seldom enough to take no time from the executors. */
const POLL_MS = 250;

/** The production build in a fresh Chromium, worked as a user works it. */
export interface Tab {
  page: Page;
  /** Runs `source` as the one cell of a new notebook, and gives what it reported. */
  run: <T>(source: string, language?: 'python') => Promise<T>;
  /** Opens and runs a Python cell at once, and gives the milliseconds since the page was asked for, once it shows `text`. */
  timeUntil(text: string, python: string): Promise<number>;
  /** Asks for the page again. */
  revisit(): Promise<void>;
  /** The resident memory of the browser's largest renderer process, which holds the page and all its workers. */
  residentBytes(): Promise<number>;
  /** In the page and in every worker. */
  collectGarbage(): Promise<void>;
  /** As `run`, with that process's memory just before the run and at its peak. */
  measure: <T>(source: string) => Promise<Measured<T> & { idleBytes: number }>;
}

async function serveAppAndInputs(): Promise<Server> {
  mkdirSync(INPUTS_FOLDER, { recursive: true });
  const app = sirv('dist/app', { dev: true });
  const inputs = sirv(INPUTS_FOLDER, { dev: true });
  const server = createServer((request, response) => {
    if (!request.url?.startsWith(`/${INPUTS_PREFIX}`)) return app(request, response);
    request.url = request.url.slice(INPUTS_PREFIX.length);
    return inputs(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

async function openNotebook(page: Page, markdown: string): Promise<void> {
  const file = { name: 'bench.md', mimeType: 'text/markdown', buffer: Buffer.from(markdown) };
  const before = page.url();
  await page.getByLabel('Open notebook').setInputFiles(file);
  await page.waitForURL((url) => url.href !== before);
}

const fence = (language: string, source: string): string => `\`\`\`\`${language}\n${source}\n\`\`\`\`\n`;

async function openCell(page: Page, source: string, language = 'ts'): Promise<void> {
  await openNotebook(page, `${fence('ts', PRELUDE)}\n${fence(language, source)}`);
  // The editors load and check their text on the same two cores.
  await page.waitForTimeout(2000);
  // So does a first visit's copy of the whole app for use offline, which takes a core for some seconds.
  await page.getByRole('img', { name: 'Works offline' }).waitFor();
}

async function runOpenCell<T>(page: Page): Promise<T> {
  await page.getByRole('button', { name: 'Run all', exact: true }).click();
  const isIdle = (): boolean => document.querySelector('main')?.ariaBusy === 'false';
  await page.waitForFunction(isIdle, undefined, { polling: POLL_MS, timeout: 0 });
  return parseResult(await page.getByRole('main').innerText());
}

/** Besides the tab's own, there may be a spare one, and one left from before the page was isolated. */
async function renderersOf(context: BrowserContext): Promise<number[]> {
  const session = await context.browser()!.newBrowserCDPSession();
  const { processInfo } = await session.send('SystemInfo.getProcessInfo');
  await session.detach();
  return processInfo.filter(({ type }) => type === 'renderer').map(({ id }) => id);
}

async function collectGarbage(page: Page): Promise<void> {
  const session = await page.context().browser()!.newBrowserCDPSession();
  const { targetInfos } = await session.send('Target.getTargets');
  for (const { targetId } of targetInfos.filter(({ type }) => type === 'page' || type === 'worker')) {
    const { sessionId } = await session.send('Target.attachToTarget', { targetId });
    const answered = new Promise((resolve) => session.once('Target.receivedMessageFromTarget', resolve));
    const message = JSON.stringify({ id: 1, method: 'HeapProfiler.collectGarbage' });
    await session.send('Target.sendMessageToTarget', { sessionId, message });
    await answered;
  }
  await session.detach();
}

export async function withTab<T>(use: (tab: Tab) => Promise<T>): Promise<T> {
  const server = await serveAppAndInputs();
  // Storage is several times slower in the default, incognito, context.
  const profile = mkdtempSync(join(tmpdir(), 'kindling-bench-'));
  const context = await chromium.launchPersistentContext(profile, {
    executablePath: findChromium(),
    args: CHROMIUM_ARGUMENTS,
  });
  try {
    const [page] = context.pages();
    const runAll = page.getByRole('button', { name: 'Run all', exact: true, disabled: false });
    let visitedAt = 0;
    async function visit(): Promise<void> {
      visitedAt = performance.now();
      await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
      await runAll.waitFor();
    }
    await visit();
    return await use({
      page,
      run: (source, language) => openCell(page, source, language).then(() => runOpenCell(page)),
      async timeUntil(text, python) {
        await openNotebook(page, fence('python', python));
        await runAll.click();
        await page.waitForFunction((shown) => document.querySelector('main')?.innerText.includes(shown), text, {
          polling: 50,
        });
        return performance.now() - visitedAt;
      },
      revisit: visit,
      residentBytes: async () => Math.max(...(await renderersOf(context)).map((id) => residentBytes(id) || 0)),
      collectGarbage: () => collectGarbage(page),
      async measure<Result>(source: string) {
        await openCell(page, source);
        const renderers = await renderersOf(context);
        const idle = renderers.map(residentBytes);
        renderers.forEach(forgetPeak);
        const result = await runOpenCell<Result>(page);
        const growths = renderers.map((id, i) => peakBytes(id) - idle[i] || 0);
        const tab = growths.indexOf(Math.max(...growths));
        return { result, idleBytes: idle[tab], peakBytes: idle[tab] + growths[tab] };
      },
    });
  } finally {
    await context.close();
    server.close().closeAllConnections();
    rmSync(profile, { recursive: true, force: true });
  }
}

/** Runs one cell in a fresh browser with 2 executors, and gives what it reported. */
export function inChromium<T>(source: string): Promise<T> {
  return withTab((tab) => tab.run<T>(source));
}

/** As `inChromium`, with the tab's memory. */
export function measuredInChromium<T>(source: string): Promise<Measured<T> & { idleBytes: number }> {
  return withTab((tab) => tab.measure<T>(source));
}
