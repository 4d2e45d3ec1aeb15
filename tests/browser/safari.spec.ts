// What WebKitGTK cannot show of Safari and iPads. The journeys in WebKit itself are in tests/reference/browsers.test.ts.
import { App, expect, test as base } from './support/app.ts';
import { limitAddressSpace, restrictToSafari } from './support/as-safari.ts';
import { serveApp, type LocalServer } from './support/static-server.ts';

/** Gives the app's address, for a page and workers that all run this script first. */
const test = base.extend<{ serveWith: (script: string) => Promise<string> }>({
  async serveWith({ page }, provide) {
    let server: LocalServer | undefined;
    await provide(async (script) => {
      await page.addInitScript(script);
      server = await serveApp({ setsHeaders: true, workerPrelude: script });
      return server.url;
    });
    await server?.stop();
  },
});

const call = (fn: (...args: never[]) => void, argument = '') => `(${String(fn)})(${argument});`;

test('tables are saved, damaged, repaired and read again with only what Safari has', async ({ page, serveWith }) => {
  const app = new App(page);
  await app.visit(await serveWith(call(restrictToSafari)));
  await app.openCells(
    `await spark.range(10).write.saveAsTable('t')
await spark.configure({ mode: 'cluster' })
await spark.range(1000).write.mode('overwrite').saveAsTable('t')
await spark.storage.encode('t')
typeof FileSystemFileHandle.prototype.createWritable`,
    `await spark.configure({ mode: 'local' })
const totals = await spark.table('t').rdd.map(({ id }) => [id].values().map(Number).toArray()[0]).sum();
\`total \${totals}\``,
  );
  await app.runCell(1);
  await expect(app.output(1)).toContainText('undefined');
  await page.reload();
  await app.button('Storage').click();
  const panel = page.getByRole('complementary', { name: 'Storage' });
  await app.button('Damage a piece').click();
  await expect(panel).toContainText('1 piece missing or damaged');
  await app.button('Repair').click();
  await expect(panel).toContainText('Rebuilt and verified 1 piece.');
  await app.runCell(2);
  await expect(app.output(2)).toContainText('total 499500');
});

test('a device that refuses 4 GiB of address space gets a budget that fits', async ({ page, serveWith }) => {
  const app = new App(page);
  await app.visit(await serveWith(call(limitAddressSpace, '40')));
  await app.openCells(
    "(await spark.configure({ memory: '4g' })).memory + ' bytes, ' + (await spark.range(1000).count()) + ' rows'",
    'await sc.parallelize([0], 1).map(() => new Float64Array(8e6)).cache().count()',
  );
  await app.runAll();
  await expect(app.output(1)).toContainText(`${2 ** 25 - 2 * 2 ** 16} bytes, 1000 rows`);
  await expect(app.output(2)).toContainText('of the memory budget of');
  await expect(app.output(2)).not.toContainText('raise the budget');
});

test.describe('a failure at start-up is shown', () => {
  test('when there is no memory', async ({ page, serveWith }) => {
    await page.goto(await serveWith(call(limitAddressSpace, '1')));
    await expect(page.getByRole('alert')).toContainText(/could not start: This device refused even 16.*Safari 17\.5/);
  });

  test('when the browser cannot read the script, or cannot fetch it', async ({ page, server }) => {
    await page.route('**/assets/index-*.js', (route) => route.fulfill({ contentType: 'text/javascript', body: '@' }));
    await page.goto(server.url);
    await expect(page.getByRole('alert')).toContainText('could not start: Invalid or unexpected token');
    await page.route('**/assets/index-*.js', (route) => route.abort());
    await page.reload();
    await expect(page.getByRole('alert')).toContainText('could not start: a part of it did not load');
  });

  for (const role of ['kernel', 'executor']) {
    test(`when no ${role} can start`, async ({ page, serveWith }) => {
      await page.goto(await serveWith(`if (self.name === '${role}') throw new Error('broken');`));
      await expect(page.locator('.notices')).toContainText(new RegExp(`The ${role} could not start: .*broken`));
    });
  }
});
