import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { withTab } from '../harness/chromium.ts';
import { uniformRandom } from '../harness/generators.ts';
import { generatedInput } from '../harness/inputs.ts';
import type { Row, Suite } from '../harness/suite.ts';

/** The disk needs this much room. `LARGE_FILE_GB=1` tries the suite out. */
const LARGE_BYTES = Number(process.env.LARGE_FILE_GB ?? 10) * 1e9;

/** It fits the budget with all its columns, yet is read as the large file is: only the columns that a query uses. */
const FITTING_BYTES = 300e6;

const BUDGET = '512m';
const REGIONS = ['north', 'south', 'east', 'west', 'centre'];
const BLOCK_ROWS = 200_000;
const FRACTION = 0.01;

interface Sales {
  path: string;
  rows: number;
  cents: number;
}

/** A file that repeats one block of rows, which is larger than a split. */
function salesFile(bytes: number): Sales {
  const random = uniformRandom(1);
  const below = (count: number): number => Math.floor(random() * count);
  let cents = 0;
  const block = Array.from({ length: BLOCK_ROWS }, () => {
    const amount = below(100_000);
    const day = new Date(below(20_000) * 86_400_000).toISOString().slice(0, 10);
    cents += amount;
    return `${below(1e6)},${below(50_000)},${REGIONS[below(REGIONS.length)]},${amount / 100},${day},"Item ${below(5000)}, boxed"`;
  }).join('\n');
  const blocks = Math.ceil(bytes / block.length);
  const { path } = generatedInput(`sales-${bytes / 1e6}mb.csv`, function* () {
    yield 'customer,product,region,amount,day,note';
    for (let i = 0; i < blocks; i++) yield block;
  });
  return { path, rows: blocks * BLOCK_ROWS, cents: blocks * cents };
}

type Run = { ms: number; value: number };
type Work = 'first' | 'group' | 'sample';

/** Every run starts from the file's bytes. The file that fits goes first, and its median leaves out warming up. */
function cellFor(fitting: Sales, large: Sales): string {
  return `
await spark.configure({ memory: '${BUDGET}' })
const works = {
  first: async (sales) => (await sales.take(20)).length,
  group: async (sales) => (await sales.groupBy('region').agg(F.sum('amount').as('sum')).collect()).reduce((total, { sum }) => total + sum, 0),
  sample: (sales) => sales.sample(${FRACTION}, 1).cache().count(),
}
async function measure(name, runs) {
  const results = {}
  for (const [key, work] of Object.entries(works)) {
    const before = () => spark.cluster.dropKeptResults({ cached: true })
    const { first, median, value } = await timed(() => work(spark.read.csv(name)), { runs: key === 'first' ? 0 : runs, before })
    results[key] = { ms: median ?? first, value }
  }
  return results
}
report([await measure('${basename(fitting.path)}', 3), await measure('${basename(large.path)}', 0)])`;
}

function checkAnswers({ path, rows, cents }: Sales, { first, group, sample }: Record<Work, Run>): void {
  const isRight =
    first.value === 20 &&
    Math.abs(group.value / (cents / 100) - 1) < 1e-9 &&
    Math.abs(sample.value - rows * FRACTION) < 5 * Math.sqrt(rows * FRACTION);
  if (!isRight) throw new Error(`${path} gave ${JSON.stringify([first.value, group.value, sample.value])}.`);
}

export const cases: Suite = {
  async csv() {
    const files = [salesFile(FITTING_BYTES), salesFile(LARGE_BYTES)];
    const { result, peakBytes } = await withTab(async ({ page, measure }) => {
      await page.getByRole('button', { name: 'Files', exact: true }).click();
      await page.getByLabel('Add files').setInputFiles(files.map(({ path }) => path));
      for (const { path } of files)
        await page
          .getByRole('listitem')
          .filter({ hasText: basename(path) })
          .first()
          .waitFor();
      await page.keyboard.press('Escape');
      return measure<Record<Work, Run>[]>(cellFor(files[0], files[1]));
    });
    files.forEach((file, i) => checkAnswers(file, result[i]));
    const [fitting, large] = result;
    const speedOf = (file: number, work: Work): number =>
      statSync(files[file].path).size / 1000 / result[file][work].ms;
    const scanRow = (name: string, work: Work): Row => ({
      work: name,
      'fitting ms': fitting[work].ms,
      'large ms': large[work].ms,
      'fitting MB/s': speedOf(0, work),
      'large MB/s': speedOf(1, work),
      'large / fitting': speedOf(1, work) / speedOf(0, work),
    });
    return [
      { work: 'The first 20 rows', 'fitting ms': fitting.first.ms, 'large ms': large.first.ms },
      scanRow(`Group ${LARGE_BYTES / 1e9} GB by a column`, 'group'),
      scanRow(`Keep a sample of ${FRACTION * 100}%`, 'sample'),
      { work: 'Peak process memory', 'large ms': `${Math.round(peakBytes / 1e6)} MB` },
    ];
  },
};
