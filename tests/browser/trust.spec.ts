import { App, expect, test } from './support/app.ts';
import { expectCellsConfined } from './support/confinement.ts';
import { listen, serveApp } from './support/static-server.ts';

test.use({ serviceWorkers: 'allow' });

test('a running cell reaches neither another server nor the storage of the page', async ({ app }) => {
  await expectCellsConfined(app);
});

test.describe('where the host isolates the page but sends no policy, and service workers are blocked', () => {
  test.use({ serviceWorkers: 'block' });

  test('the executors of local mode are confined too', async ({ page }) => {
    const server = await serveApp({ isolates: true });
    const app = new App(page);
    await app.visit(server.url);
    await app.openCells(
      "const { mode, executors } = await spark.configure({ mode: 'local', executors: 2 });\n`${mode} ${executors}`",
    );
    await app.runAll();
    await expect(app.output(1)).toHaveText('local 2');
    await expectCellsConfined(app, "await spark.configure({ mode: 'local' });");
    await server.stop();
  });
});

test('prose and charts run no script and load nothing remote, and opening runs no cell', async ({ app, page }) => {
  const requests = [];
  const other = await listen((request, response) => response.end(void requests.push(request.url)));
  await app.openMarkdown(`<img src=x onerror="document.title = 'ran'"> <script>document.title = 'ran'</script>

[script](javascript:alert(1)) [web](${other.url}link) ![picture](${other.url}picture) <!-- unseen -->

\`\`\`ts
Plot.plot({
  style: 'background: url(${other.url}style)',
  marks: [
    Plot.dot([1, 2], { x: (n) => n, href: (n) => (n === 1 ? 'javascript:alert(1)' : '${other.url}dot') }),
    Plot.image([1], { x: (n) => n, src: '${other.url}image' }),
  ],
})
\`\`\``);
  const prose = page.getByRole('region', { name: 'Text' });
  await expect(prose).toContainText('<script>');
  await expect(prose).not.toContainText('unseen');
  await expect(prose.locator('img, script')).toHaveCount(0);
  await expect(prose.getByRole('link')).toHaveText(['web', 'picture']);
  await expect(app.cell(1)).toHaveAttribute('data-status', 'idle');

  await app.runAll();
  const links = app.output(1).locator('a');
  await expect(links).toHaveCount(2);
  const addresses = await links.evaluateAll((all) => all.map((link) => link.href.baseVal));
  expect(addresses).toEqual(['', `${other.url}dot`]);

  // A timer, since the browser exempts what the test's own evaluation calls directly.
  const refusal = page.evaluate(
    () =>
      new Promise((resolve) => {
        document.addEventListener(
          'securitypolicyviolation',
          ({ blockedURI }) => blockedURI === 'eval' && resolve(true),
        );
        setTimeout(() => Reflect.apply(setTimeout, window, ['document.title = "ran"']));
      }),
  );
  expect(await refusal).toBe(true);
  await expect(page).not.toHaveTitle('ran');
  await other.stop();
  expect(requests).toEqual([]);
});
