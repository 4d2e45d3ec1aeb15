import { cp } from 'node:fs/promises';
import { PYTHON_FOLDER } from '../../src/engine/python/folders.ts';
import { fileOf, serveWheels } from '../support/wheels.ts';
import { App, expect, test } from './support/app.ts';
import { dumpStorage } from './support/browser-storage.ts';
import { release } from './support/release.ts';
import { listen, serveApp } from './support/static-server.ts';

const notebookOf = (...cells: string[]) => cells.map((source) => '```python\n' + source + '\n```\n').join('\n');

const SHUFFLE = 'sorted(sc.range(0, 10, 1, 2).map(lambda n: (n % 2, n)).reduceByKey(lambda a, b: a + b).collect())';
const SHUFFLED = '[(0, 20), (1, 25)]';

/** Has Python try a second local server and the page's storage, on the cells' thread and in a task. */
async function expectPythonConfined(app: App, setUp = ''): Promise<void> {
  const requests: string[] = [];
  const other = await listen((request, response) => {
    requests.push(request.url!);
    response.writeHead(200, { 'Access-Control-Allow-Origin': '*', 'Content-Type': 'text/javascript' }).end();
  });
  const probe = `def probe(url):
    import js, pyodide.http, urllib.request
    def by_request():
        request = js.XMLHttpRequest.new()
        request.open("GET", url + "request", False)
        request.send()
    ways = [
        by_request,
        lambda: pyodide.http.open_url(url + "open_url"),
        lambda: urllib.request.urlopen(url + "urllib", timeout=1),
        lambda: js.importScripts(url + "script"),
        lambda: js.caches,
        lambda: js.indexedDB,
        lambda: js.navigator.storage,
        lambda: js.Worker,
    ]
    js.fetch(url + "fetch").catch(lambda error: None)
    refused = 0
    for way in ways:
        try:
            way()
        except Exception:
            refused += 1
    return f"{refused} of {len(ways)} refused, and {js.Math.max(1, 2)}"
print(probe("${other.url}"))`;
  await app.openMarkdown(setUp + notebookOf(probe, `print(sc.parallelize(["${other.url}"], 1).map(probe).first())`));
  await app.runAll();
  await expect(app.page.getByText('8 of 8 refused, and 2')).toHaveCount(2);
  // The page may connect, which shows that the server was there to be reached.
  await app.page.evaluate((url) => fetch(`${url}page`).then(() => {}), other.url);
  await other.stop();
  expect(requests).toEqual(['/page']);
}

test('with workers made from blobs, and executors that the kernel starts, Python runs and is confined', async ({
  page,
}) => {
  const server = await serveApp({ isolates: true });
  const app = new App(page);
  await app.visit(server.url);
  await expectPythonConfined(app, "```ts\nawait spark.configure({ mode: 'local', executors: 2 })\n```\n\n");
  await server.stop();
});

test('HTML and images show, run nothing and load nothing, also when kept and in a report', async ({ app, page }, {
  outputDir,
}) => {
  const requests: string[] = [];
  const other = await listen((request, response) => response.end(void requests.push(request.url!)));
  const script = `<script>top.document.title = 'ran'; fetch('${other.url}script')</script>`;
  await app.openMarkdown(
    notebookOf(
      `from IPython.display import HTML, SVG
HTML("""<style>#hot { background-color: #ff0; background: url(${other.url}style) } body { display: none }</style>
<table><tr><th colspan=2>Total<tr><td id=hot onclick="alert(1)">7<td><a href="javascript:alert(1)">8</a></table>
<img src="${other.url}picture" alt="remote"><iframe src="${other.url}frame"></iframe>${script}""")`,
      `SVG("""<svg width="40" height="30">${script}<image href="${other.url}svg"/><circle r="9"/></svg>""")`,
    ),
  );
  async function expectShown(): Promise<void> {
    await expect(page.getByRole('columnheader', { name: 'Total' })).toHaveAttribute('colspan', '2');
    await expect(page.getByRole('cell', { name: '7' })).toHaveCSS('background-color', 'rgb(255, 255, 0)');
    await expect(page.locator('.html-view a[href]')).toHaveText(['remote']);
    await expect(page.getByText('scripts, frames and controls are left out')).toBeVisible();
    await expect(page.getByRole('img', { name: 'SVG' })).toHaveJSProperty('naturalWidth', 40);
    await expect(page).not.toHaveTitle('ran');
  }
  await app.runAll();
  await expectShown();
  const [report] = await Promise.all([page.waitForEvent('download'), app.chooseFromMenu('Export HTML report')]);
  await report.saveAs(`${outputDir}/report.html`);

  await expect.poll(async () => JSON.stringify(await dumpStorage(page))).toContain('image/svg+xml');
  await page.reload();
  await expect(page.getByRole('group', { name: 'Earlier results' })).toHaveCount(2);
  await expectShown();

  await page.goto(`file://${outputDir}/report.html`);
  await expectShown();
  await other.stop();
  expect(requests).toEqual([]);
});

test.describe('with a service worker', () => {
  test.use({ serviceWorkers: 'allow' });

  test('Python reaches neither another server nor the storage of the page', ({ app }) => expectPythonConfined(app));

  test('Python and its packages load only when wanted, and then work offline, also after an update', async ({ page }, {
    outputDir,
  }) => {
    await cp('dist/app', outputDir, { recursive: true });
    const site = await serveWheels();
    const requests: string[] = [];
    const server = await serveApp({
      folder: outputDir,
      replace(path) {
        requests.push(path);
        if (path.endsWith('pyodide-lock.json')) return JSON.stringify(site.lock);
        const [, name] = path.split('/python-packages/');
        return name === fileOf('remote') ? undefined : site.wheels.get(name);
      },
    });
    const app = new App(page);
    const isOffline = page.getByRole('img', { name: 'Works offline' });

    await test.step('a notebook with no Python loads none of it', async () => {
      await app.visit(server.url);
      await app.openCells('await sc.range(0, 5).map((n) => n + 1).sum()');
      await app.runAll();
      await expect(isOffline).toBeVisible({ timeout: 100_000 });
      expect(requests.filter((path) => path.includes(PYTHON_FOLDER))).toEqual([]);
    });

    await test.step('a lecturer keeps it before class, with a package that the host provides', async () => {
      await app.chooseFromMenu('Keep Python for offline use');
      await page.getByLabel('Packages to keep too').fill('abacus');
      await app.button('Download and keep').click();
      await expect(page.getByText('Python and abacus will work with no connection')).toBeVisible();
      await app.button('Close').click();
      expect(site.requests).toEqual([]);
    });

    await test.step('a task imports a package that the host lacks, once the user agrees', async () => {
      await app.openMarkdown(
        notebookOf(
          SHUFFLE,
          'sc.range(0, 2, 1, 2).map(lambda _: __import__("remote").NAME).collect()',
          'import abacus\nabacus.ANSWER',
        ),
      );
      await app.button('Run all').click();
      await expect(page.getByRole('dialog')).toContainText(`${site.origin}/${fileOf('remote')}`, { timeout: 100_000 });
      expect(site.requests).toEqual([]);
      await app.button('Allow').click();
      await app.idle();
      await expect(app.output(2)).toHaveText("['remote', 'remote']");
      expect(site.requests).toEqual([fileOf('remote')]);
      expect(requests.filter((path) => path.includes(`${PYTHON_FOLDER}snapshot-`))).toHaveLength(1);
    });

    await test.step('the next version runs it all with both servers stopped', async () => {
      await release(outputDir);
      await page.evaluate(async () => (await (await navigator.serviceWorker.ready).update()).scope);
      await expect(page.getByText('An update is ready')).toBeVisible({ timeout: 100_000 });
      site.close();
      await server.stop();
      await app.button('Update now').click();
      await expect(page.locator('script[type=module]')).toHaveAttribute('src', /-next\.js/);
      await app.runAll();
      await expect(app.output(1)).toHaveText(SHUFFLED);
      await expect(app.output(2)).toHaveText("['remote', 'remote']");
      await expect(app.output(3)).toHaveText('42');
      await expect(isOffline).toBeVisible();
    });
  });
});

test('a start whose files arrive damaged says so, and the next run tries again', async ({ page }) => {
  let damaged = /$^/;
  const server = await serveApp({ setsHeaders: true, replace: (path) => (damaged.test(path) ? 'Log in' : undefined) });
  const app = new App(page);
  await app.visit(server.url);
  for (damaged of [/\.wasm$/, /\/snapshot-/]) {
    await app.openMarkdown(notebookOf('1'));
    await app.runAll();
    await expect(app.output(1)).toContainText(/Python could not start.*check the connection/);
  }
  damaged = /$^/;
  // The editor may have begun another start while the files were still damaged.
  await expect(async () => {
    await app.runAll();
    expect(await app.cell(1).getAttribute('data-status')).toBe('done');
  }).toPass();
  await server.stop();
});
