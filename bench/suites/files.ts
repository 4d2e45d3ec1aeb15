import { statSync } from 'node:fs';
import { rmatLines, uniformRandom } from '../harness/generators.ts';
import { inChromium } from '../harness/chromium.ts';
import { generatedInput, MILLION_RATINGS, ratingsInput, rmatInput, type Input } from '../harness/inputs.ts';
import { timingRow, type Row, type Suite, type Timing } from '../harness/suite.ts';

const RMAT_SCALE = 18;
const RMAT_EDGES = 16 * 2 ** RMAT_SCALE;
const MIXED_ROWS = 500_000;

function withTextIds(fileName: string, spell: (id: string) => string): Input {
  return generatedInput(fileName, function* () {
    for (const line of rmatLines(RMAT_SCALE, 1)) yield line.replace(/\d+/g, spell);
  });
}

function* mixedRecords(): Generator<{ id: number; title: string; price: number; day: string }> {
  const random = uniformRandom(1);
  for (let id = 0; id < MIXED_ROWS; id++) {
    const day = new Date(Math.floor(random() * 20_000) * 86_400_000).toISOString().slice(0, 10);
    yield { id, title: `Title ${Math.floor(random() * 50_000)}, The`, price: Math.floor(random() * 1e5) / 100, day };
  }
}

function* mixedCsvLines(): Generator<string> {
  yield 'id,title,price,day';
  for (const { id, title, price, day } of mixedRecords()) yield `${id},"${title}",${price},${day}`;
}

function* mixedJsonLines(): Generator<string> {
  for (const record of mixedRecords()) yield JSON.stringify(record);
}

type Read = [work: string, input: Input, call: string, action: string, expected: number];

/** From the file's bytes to the count, with nothing kept from the run before. */
async function measure(reads: Read[]): Promise<Row[]> {
  const calls = reads.map(
    ([, { name }, call, action]) =>
      `await timed(() => spark.read.${call.replace('FILE', `'${name}'`)}.${action}(), { runs: 3, before: () => spark.cluster.dropKeptResults() })`,
  );
  const timings = await inChromium<Timing<number>[]>(`report([${calls.join(', ')}])`);
  return reads.map(([work, { path }, , , expected], i) => {
    if (timings[i].value !== expected) throw new Error(`${work} gave ${timings[i].value} rows, not ${expected}.`);
    return { ...timingRow(work, timings[i]), 'MB/s': statSync(path).size / 1000 / timings[i].median };
  });
}

export const cases: Suite = {
  edges() {
    const short = withTextIds(`rmat-${RMAT_SCALE}-text-ids.txt`, (id) => `v${id}`);
    const long = withTextIds(`rmat-${RMAT_SCALE}-long-ids.txt`, (id) => `member-${id}@example.org`);
    return measure([
      ['Text to graph, ids like 123456', rmatInput(RMAT_SCALE), 'graph(FILE)', 'numEdges', RMAT_EDGES],
      ['The same, ids like v123456', short, 'graph(FILE)', 'numEdges', RMAT_EDGES],
      ['The same, ids like member-123456@example.org', long, 'graph(FILE)', 'numEdges', RMAT_EDGES],
    ]);
  },

  tables: () =>
    measure([
      ['Parse ratings', ratingsInput(MILLION_RATINGS), 'ratings(FILE)', 'count', MILLION_RATINGS.count],
      ['Parse CSV with quotes and dates', generatedInput('mixed.csv', mixedCsvLines), 'csv(FILE)', 'count', MIXED_ROWS],
      [
        'Parse the same as JSON Lines',
        generatedInput('mixed.jsonl', mixedJsonLines),
        'json(FILE)',
        'count',
        MIXED_ROWS,
      ],
    ]),
};
