import { expect, test } from './support/app.ts';

const EDGES = 'from,to\nann,bob\nbob,cy\n';

/** Two camps of viewers. Each rates its camp's films but one, and user 0 has yet to see "western 0". */
function ratingsFile() {
  const rows = ['user,film,rating'];
  for (let user = 0; user < 80; user++) {
    for (let film = 0; film < 40; film++) {
      if (film !== user >> 1) rows.push(`${user},${user % 2 ? 'musical' : 'western'} ${film},${3 + (film % 3)}`);
    }
  }
  return rows.join('\n');
}

async function drop(page, name, text) {
  const dataTransfer = await page.evaluateHandle(
    ([fileName, content]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([content], fileName));
      return transfer;
    },
    [name, text],
  );
  await page.getByRole('main').dispatchEvent('dragenter', { dataTransfer });
  await expect(page.getByText('Drop a graph')).toBeVisible();
  await page.getByRole('main').dispatchEvent('drop', { dataTransfer });
}

async function expectRmse(output, least, most) {
  await expect(output).toContainText('Test RMSE');
  const rmse = Number(/Test RMSE: ([\d.]+)/.exec(await output.innerText())[1]);
  expect(rmse).toBeGreaterThan(least);
  expect(rmse).toBeLessThan(most);
}

async function expectDrawnGraph(output) {
  await output.getByRole('application', { name: /^Graph/ }).scrollIntoViewIfNeeded();
  await expect(output.locator('canvas').first()).toBeVisible();
}

async function walkThrough(app, suffix) {
  await app.runAll();
  await expect(app.output(1).locator('tbody tr').first()).toContainText(/ATL.*Hartsfield/);
  await expect(app.output(2).locator('[aria-label=bar] rect')).toHaveCount(12);
  await expect(app.output(3)).toContainText('305 vertices · 5,366 edges');
  await expectDrawnGraph(app.output(3));
  // Guessing the mean misses by 1.06 stars, and no published model of MovieLens gets under 0.8.
  await expectRmse(app.output(4), 0.8, 1);
  await expect(app.output(5).locator('tbody tr td:first-of-type')).toHaveText(Array(10).fill(/[A-Z]/));
  await expect(app.output(7).locator('tbody tr').first()).toContainText(/Godfather|Shawshank/);
  await app.output(9).getByRole('radiogroup', { name: 'Godfather' }).getByRole('radio', { name: '5 stars' }).click();
  await expect(app.output(9).locator('tbody tr').first()).toContainText('Godfather: Part II');
  for (const number of [1, 4]) {
    const lanes = app
      .cell(number)
      .getByRole('listitem')
      .filter({ hasText: /Executor \d+: [1-9]/ });
    await expect(lanes.nth(1)).toBeVisible();
  }

  const next = (await app.cells.count()) + 1;
  await drop(app.page, `edges-${suffix}.csv`, EDGES);
  await app.button('Add cell and run').click();
  // The ranks of a path of three are 0.184417, 0.341171 and 0.474412.
  await expect(app.output(next).locator('tbody tr')).toHaveText([/cy0.4744/, /bob0.3412/, /ann0.1844/]);
  await expectDrawnGraph(app.output(next));

  await app.addFile(`ratings-${suffix}.csv`, ratingsFile());
  await app.button('Add cell and run').click();
  await expectRmse(app.output(next + 1), 0, 0.5);
  await expect(
    app
      .output(next + 1)
      .locator('tbody tr')
      .first(),
  ).toContainText('western 0');
}

test.use({ serviceWorkers: 'allow' });

test('a newcomer runs the welcome notebook and files of their own, and again offline', async ({
  app,
  page,
  server,
}) => {
  test.slow();
  const elsewhere = [];
  page.context().on('request', (request) => request.url().startsWith(server.url) || elsewhere.push(request.url()));
  await walkThrough(app, 'online');

  await expect(page.getByRole('img', { name: 'Works offline' })).toBeVisible();
  await server.stop();
  await page.reload();
  await expect(app.cells).toHaveCount(11);
  await walkThrough(app, 'offline');
  await expect(app.output(10)).toContainText('0.4744');
  await expect(app.cell(13).locator('.monaco-editor')).toBeVisible();

  await app.openCells("await spark.read.csv('samples/miserables/edges.csv').count()");
  await app.runAll();
  await expect(app.output(1)).toHaveText('254');

  await test.step('the manual links to the licences, which are there offline too', async () => {
    await app.button('Manual').click();
    const link = page.getByRole('link', { name: 'Third-party licences' });
    const [licenses] = await Promise.all([page.context().waitForEvent('page'), link.click()]);
    await expect(licenses).toHaveURL(`${server.url}licenses.txt`);
    await licenses.waitForLoadState();
    const text = await licenses.locator('pre').textContent();
    expect(text).toMatch(/== @fontsource-variable\/inter [^=]*==[^=]*SIL OPEN FONT LICENSE/);
    expect(text).toMatch(/== saxes [^=]*==\s+The ISC License/);
    expect(text).toContain('©');
  });
  expect(elsewhere.filter((url) => !/^(data|blob):/.test(url))).toEqual([]);
});
