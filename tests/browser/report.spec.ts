import { pathToFileURL } from 'node:url';
import { expectAccessible } from './support/accessibility.ts';
import { App, expect, test } from './support/app.ts';
import { listen } from './support/static-server.ts';

const MARKUP = '</script></title></noscript><img src=x onerror="document.title = 0"><!--';

function notebookNaming(other: string): string {
  const cells = [
    `const markup = ${JSON.stringify(MARKUP)};
check.equal(markup, 1, 1);
check.hash('hidden', 41, check.hashOf(6 * 7));
console.log(markup);
spark.range(500).select('id', F.lit(markup).as('text'))`,
    `const rows = [{ kind: 'a', n: 123 }, { kind: 'b', n: 7 }];
Plot.plot({
  height: 160,
  style: 'background: url(${other}style)',
  facet: { data: rows, x: 'kind' },
  marks: [Plot.barY(rows, { y: 'n', tip: true, href: () => 'javascript:alert(1)' }), Plot.image([1], { src: '${other}image' })],
})`,
    `const g = Graph.fromEdges(spark.createDataFrame([{ src: markup, dst: 'b' }, { src: 'b', dst: 'c' }]));
display(g.view(), g.viewPartitions());
await g.edges.groupBy('src').count().explain()`,
    "check.equal('edited later', 1, 1)",
    'throw new Error(markup)',
    '"never run"',
  ];
  const prose = `# Hand-in \`${MARKUP}\`\n\nIt grows as $n^2$. ![picture](${other}picture) [script](javascript:alert(1))\n`;
  return prose + cells.map((cell) => `\n\`\`\`ts\n${cell}\n\`\`\`\n`).join('');
}

test('a report is one inert file that shows the checks and every output', async ({ app, page, context }, {
  outputDir,
}) => {
  const requests = [];
  const other = await listen((request, response) => response.end(void requests.push(request.url)));
  await app.openMarkdown(notebookNaming(other.url));
  await app.runAll();
  await expect(app.cell(5)).toHaveAttribute('data-status', 'failed');
  await app.type(4, "check.equal('edited later', 1, 2)");
  await expect(app.cell(4)).toHaveAttribute('data-stale', 'true');
  const [download] = await Promise.all([page.waitForEvent('download'), app.chooseFromMenu('Export HTML report')]);
  const file = `${outputDir}/report.html`;
  await download.saveAs(file);

  const report = await context.newPage();
  const faults = [];
  report.on('pageerror', (error) => faults.push(error.message));
  report.on('requestfinished', (request) => /^(data|file):/.test(request.url()) || faults.push(request.url()));
  await report.goto(pathToFileURL(file).href);
  const shown = new App(report);

  await test.step('the checks come first, with all that falls short', async () => {
    const results = report.getByRole('region', { name: 'Results' });
    await expect(results).toContainText('1 of 3 checks passed');
    await expect(results).toContainText('Cell 4 went stale after running. Cell 5 failed. Cell 6 did not run.');
    await expect(results.getByRole('listitem')).toContainText([MARKUP, 'not the expected answer', 'out of date']);
  });

  await test.step('prose, code and outputs', async () => {
    await expect(report.locator('math msup')).toBeVisible();
    await expect(shown.cell(1).locator('.hljs-keyword').first()).toHaveText('const');
    await expect(shown.cell(1)).toContainText(/1 job · \d+ stages/);
    await expect(shown.output(1)).toContainText('First 100 of 500 rows');
    await expect(shown.output(1).getByRole('gridcell').nth(1)).toHaveText(MARKUP);
    await expect(shown.output(2).locator('rect')).toHaveCount(2);
    await shown.output(2).locator('rect').first().hover();
    await expect(shown.output(2).locator('[aria-label=tip]')).toContainText('123');
    await shown.output(3).getByRole('application').first().scrollIntoViewIfNeeded();
    await expect(shown.output(3).locator('canvas').first()).toBeVisible();
    await expect(shown.output(3).locator('[data-kind=partitions] svg circle').first()).toBeVisible();
    await expect(shown.output(3).getByRole('group', { name: 'Physical plan' })).toContainText('Shuffle');
    await expect(shown.output(5)).toHaveText(`Error in cell 5, line 1${MARKUP}`);
    await report.emulateMedia({ colorScheme: 'dark', reducedMotion: 'reduce' });
    await expect(report.locator('html')).toHaveAttribute('data-theme', 'dark');
    await expectAccessible(report);
  });

  await test.step('on paper it is light, with nothing left to scroll', async () => {
    await report.emulateMedia({ media: 'print' });
    await expect(report.locator('body')).toHaveCSS('background-color', 'rgb(255, 255, 255)');
    await expect(shown.output(1).getByRole('row')).toHaveCount(26);
    await expect(shown.output(3).locator('.graph-printed')).toBeVisible();
  });

  await test.step('its text runs nothing, and its policy would stop it if it tried', async () => {
    await expect(report.locator('img, a[href^=javascript]')).toHaveCount(0);
    await report.evaluate(() =>
      document.body.append(Object.assign(document.createElement('script'), { text: 'document.title = 0' })),
    );
    await expect(report).toHaveTitle(`Hand-in ${MARKUP}`);
    expect(
      await report.evaluate(
        (url) =>
          fetch(url, { mode: 'no-cors' }).then(
            () => 'reached',
            () => 'refused',
          ),
        other.url,
      ),
    ).toBe('refused');
  });
  await other.stop();
  expect([...requests, ...faults]).toEqual([]);
});
