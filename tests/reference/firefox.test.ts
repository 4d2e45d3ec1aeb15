import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { launch } from 'puppeteer-core';
import { expect, onTestFinished, test } from 'vitest';
import { serveApp } from '../browser/support/static-server.ts';

const { FIREFOX_PATH, PATH = '' } = process.env;
const onPath = ['firefox-esr', 'firefox'].flatMap((name) => PATH.split(delimiter).map((folder) => join(folder, name)));
const executablePath = FIREFOX_PATH ?? onPath.find((path) => existsSync(path));

/** Keep the browser itself off the network. */
const PREFERENCES = {
  'network.dns.disabled': true,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'app.normandy.enabled': false,
  'dom.push.enabled': false,
  'toolkit.telemetry.enabled': false,
};

const TIMEOUT_MS = 240_000;

test(
  'Firefox runs the welcome notebook on parallel executors, from a host that sets no headers',
  { timeout: 2 * TIMEOUT_MS },
  async ({ skip }) => {
    skip(executablePath === undefined, 'Firefox is not on the PATH, and FIREFOX_PATH is not set.');
    const folder = mkdtempSync(join(tmpdir(), 'kindling-firefox-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    execFileSync('npx', ['vite', 'build', '--outDir', folder], {
      env: { ...process.env, NODE_ENV: 'production' },
      stdio: 'pipe',
    });
    const server = await serveApp({ folder });
    onTestFinished(() => server.stop());
    const browser = await launch({
      browser: 'firefox',
      executablePath,
      extraPrefsFirefox: PREFERENCES,
      timeout: TIMEOUT_MS,
    });
    onTestFinished(() => browser.close());

    const page = await browser.newPage();
    page.setDefaultTimeout(TIMEOUT_MS);
    await page.setViewport({ width: 1280, height: 800 });
    const errors: unknown[] = [];
    page.on('pageerror', (error) => errors.push(error));
    await page.goto(server.url);
    await page.locator('::-p-xpath(//button[normalize-space() = "Run all"])').click();
    await page.waitForSelector('main[aria-busy=true]');
    await page.waitForSelector('main[aria-busy=false]');
    const textsOf = (selector: string) => page.$$eval(selector, (all) => all.map(({ textContent }) => textContent));
    expect(await textsOf('.output[data-kind=error]')).toEqual([]);
    expect(await page.evaluate(() => crossOriginIsolated)).toBe(true);
    const outputs = (await textsOf('.output')).join('\n');
    expect(outputs).toContain('Hartsfield');
    expect(outputs).toMatch(/Test RMSE: 0\.\d+ stars/);
    await page.waitForSelector('.output[data-kind=plot] svg rect');
    // Headless Firefox may have no WebGL 2, and then shows the vertices as a table.
    await page.waitForSelector('.output[data-kind=graph] :is(.graph-explorer[aria-busy=false], table)');

    const ask =
      'new Set((await spark.jobs()).flatMap((job) => job.stages).flatMap((stage) => stage.tasks).map((task) => task.executor))';
    const notebook = join(folder, 'executors.md');
    writeFileSync(notebook, '```ts\nconsole.log(`Tasks ran on ${' + ask + '.size} executors`)\n```\n');
    await (await page.$('input[aria-label="Open notebook"]'))!.uploadFile(notebook);
    await page.waitForSelector('::-p-text(spark.jobs)');
    await page.locator('::-p-xpath(//button[normalize-space() = "Run all"])').click();
    await page.waitForSelector('.output[data-kind=log]');
    expect(Number(/on (\d+) executors/.exec((await textsOf('.output')).join())![1])).toBeGreaterThan(1);
    expect(errors).toEqual([]);
  },
);
