import { cp, readFile } from 'node:fs/promises';
import { gzipSync } from 'node:zlib';
import { App, expect, test } from './support/app.ts';
import { expectCellsConfined } from './support/confinement.ts';
import { release } from './support/release.ts';
import { serveApp } from './support/static-server.ts';

test.use({ serviceWorkers: 'allow' });

test('on plain HTTP the page runs on one thread, says so, and still confines cells', async ({ page, server }) => {
  const app = new App(page);
  await app.visit(server.url.replace('127.0.0.1', 'classroom.test'));
  await expect(page.getByText('Running on one thread')).toBeVisible();
  await app.runAll();
  await expect(app.output(1)).toContainText('Hartsfield');
  await expect(page.getByText(/Test RMSE: 0\.\d+ stars/)).toBeVisible();
  await expect(app.cell(1).getByRole('listitem')).toHaveCount(1);

  await app.openCells('const kept = 1', "console.log('looping');\nwhile (true) {}", 'kept + 1');
  await app.button('Run all').click();
  await expect(app.cell(2)).toHaveAttribute('data-status', 'running');
  await app.button('Stop').click();
  await app.idle();
  await app.runCell(3);
  await expect(app.output(3)).toHaveText('2');
  await expectCellsConfined(app);
});

test('a service worker that never takes control costs one reload, not a loop', async ({ page, server }) => {
  await page.addInitScript(() =>
    Object.defineProperty(ServiceWorkerContainer.prototype, 'controller', { value: null }),
  );
  let loads = 0;
  page.on('request', (request) => (loads += Number(request.isNavigationRequest() && !request.frame().parentFrame())));
  await new App(page).visit(server.url);
  expect(loads).toBe(2);
});

test('the app is installable, and an update leaves open tabs working', async ({ page, context }, { outputDir }) => {
  await cp('dist/app', outputDir, { recursive: true });
  const server = await serveApp({ folder: outputDir });
  const app = new App(page);
  await app.visit(`${server.url}?from=link`);
  const script = page.locator('script[type=module]');

  await test.step('the browser finds nothing against installing it, but that a test is incognito', async () => {
    const { installabilityErrors } = await (await context.newCDPSession(page)).send('Page.getInstallabilityErrors');
    expect(installabilityErrors.map(({ errorId }) => errorId).filter((id) => id !== 'in-incognito')).toEqual([]);
  });

  await test.step('the old version starts new workers, whose files the host has dropped', async () => {
    await expect(page.getByRole('img', { name: /offline/i })).toBeVisible();
    await release(outputDir);
    await page.evaluate(async () => (await (await navigator.serviceWorker.ready).update()).scope);
    await expect(page.getByText('An update is ready')).toBeVisible();
    await server.stop();
    await app.openCells('await spark.configure({ executors: 3 });\nawait spark.range(5).count()');
    await app.runAll();
    await expect(app.output(1)).toHaveText('5');
  });

  await test.step('the update waits for other tabs to close, and then runs with no network', async () => {
    const other = await context.newPage();
    await other.goto(server.url);
    await expect(other.locator('script[type=module]')).not.toHaveAttribute('src', /-next\.js/);
    await app.button('Update now').click();
    await expect(page.getByText('Close the other Kindling tabs')).toBeVisible();
    await other.close();
    await app.button('Update now').click();
    await expect(script).toHaveAttribute('src', /-next\.js/);
    await app.runAll();
    await expect(app.output(1)).toHaveText('5');
  });
});

test('under 300 kB of gzipped script comes before the first paint', async () => {
  const scripts = (await readFile('dist/app/index.html', 'utf8')).match(/assets\/[^"]+\.js/g);
  const sizes = await Promise.all(scripts.map(async (path) => gzipSync(await readFile(`dist/app/${path}`)).length));
  expect(sizes.reduce((a, b) => a + b)).toBeLessThan(300_000);
});
