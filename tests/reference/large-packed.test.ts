// Packed files that are several times the memory budget.
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { useSpark } from '../support/spark.ts';

const LONG = { timeout: 300_000 };
const { spark, addFile } = useSpark({ memory: 96 * 2 ** 20 });
const [BLOCKS, BLOCK_ROWS] = [13, 50_000];
const PADDING = 'é'.repeat(80);

/** About 110 MiB as UTF-8. */
const blocks = Array.from({ length: BLOCKS }, (_, block) => {
  const rows = Array.from({ length: BLOCK_ROWS }, (_, i) => `${block * BLOCK_ROWS + i},${i % 7},${PADDING}\n`);
  return (block === 0 ? 'n,k,note\n' : '') + rows.join('');
});
const ROWS = BLOCKS * BLOCK_ROWS;
const single = gzipSync(blocks.join(''), { level: 1 });

test.each([
  ['one.csv.gz', () => single, {}],
  ['members.csv.gz', () => Buffer.concat(blocks.map((block) => gzipSync(block, { level: 1 }))), {}],
  ['latin.csv', () => Buffer.from(blocks.join(''), 'latin1'), { encoding: 'windows-1252' }],
])('%s is read whole, and its first rows are the same before and after', LONG, async (name, content, options) => {
  const table = spark.read.csv(addFile(name, content()), options);
  const first = await table.sample(0.01, 3).take(5);
  const [totals] = await table
    .selectExpr('count(*) AS rows', 'sum(n) AS total', 'min(note) = max(note) AS same')
    .collect();
  expect(totals).toEqual({ rows: ROWS, total: (ROWS * (ROWS - 1)) / 2, same: true });
  expect(await table.sample(0.01, 3).take(5)).toEqual(first);
  expect(await spark.read.text(name, options).count()).toBe(ROWS + 1);
});

test('damage at the end fails a full scan, and is never reached for the first rows', LONG, async () => {
  const flipped = Buffer.from(single);
  flipped[flipped.length - 6] ^= 1;
  for (const [name, content] of Object.entries({ flipped, cut: single.subarray(0, -1000) })) {
    const table = spark.read.csv(addFile(name, content));
    expect(await table.take(1)).toEqual([{ n: 0, k: 0, note: PADDING }]);
    await expect(table.count()).rejects.toThrow('damaged or cut short');
  }
});
