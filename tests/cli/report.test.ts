import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'devalue';
import { afterAll, expect, test } from 'vitest';
import { startCell, startCli } from '../support/cli.ts';

const folder = mkdtempSync(join(tmpdir(), 'kindling-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

test('a report is written although a check and a cell fail, and says so', async () => {
  const cells = [
    `check.hash('secret', 41, check.hashOf(40 + 2)); check.equal('</script>', await spark.range(3).count(), 3);
     [{ big: 2n ** 60n, odd: NaN, day: new Date(0) }]`,
    'missing',
    'check.equal("never", 1, 1)',
  ];
  writeFileSync(join(folder, 'book.md'), `# Hand-in\n${cells.map((cell) => `\`\`\`ts\n${cell}\n\`\`\`\n`).join('')}`);
  const { code } = await startCli(folder, ['run', 'book.md', '--executors', '1', '--html', 'out/r.html']).result();
  expect(code).toBe(1);
  expect(readdirSync(join(folder, 'out'))).toEqual(['r.html']);
  const html = readFileSync(join(folder, 'out/r.html'), 'utf8');
  expect(html.split('\n')).toEqual(
    expect.arrayContaining([
      '<title>Hand-in</title>',
      '1 of 2 checks passed',
      'failed: cell 1, secret: That is not the expected answer.',
      'Cell 2 failed.',
      'Cell 3 did not run.',
    ]),
  );
  const [, first] = parse(/id="report">(.*?)<\/script>/.exec(html)[1]).cells;
  expect(first.outputs.at(-1).rows).toEqual([[2n ** 60n, NaN, new Date(0)]]);
  expect(first.work).toMatchObject({ jobs: 1, lanes: [{ executor: 1 }] });
});

test("a sample's report never replaces a full one", async () => {
  writeFileSync(join(folder, 'n.csv'), 'n\n1\n2\n');
  writeFileSync(join(folder, 'full.html'), 'full');
  await startCell(folder, `await spark.read.csv('n.csv').count()`, '--sample', '0.5', '--html', 'full.html').result();
  expect(readFileSync(join(folder, 'full.html'), 'utf8')).toBe('full');
  expect(readFileSync(join(folder, 'full.sample-50pct.html'), 'utf8')).toContain('From a 50% sample of n.csv');
});

test('a report never replaces the notebook', async () => {
  const { code, stderr } = await startCell(folder, '1', '--html', './book.md').result();
  expect(stderr).toContain('would replace the notebook');
  expect(code).toBe(2);
});
