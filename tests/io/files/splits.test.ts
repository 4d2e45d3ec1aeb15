import { expect, test } from 'vitest';
import { DataFrame } from '../../../src/api/dataframe/dataframe.ts';
import { defineOperator } from '../../../src/engine/core/driver/operator.ts';
import { readDelimited } from '../../../src/io/files/delimited/read-delimited.ts';
import { openInput } from '../../../src/io/files/input/open.ts';
import { propertyRuns } from '../../support/property-runs.ts';
import { useSpark } from '../../support/spark.ts';
import fc from 'fast-check';

const { spark, sc, session, addFile } = useSpark();
const runs = propertyRuns(10);
let files = 0;

const readInSplits = defineOperator(
  'test.readInSplits',
  async (job, _: [], { name, splits }: { name: string; splits: number }) => {
    const request = {
      settings: {
        sep: ',',
        quote: '"',
        header: true,
        skipRows: 0,
        schema: { isComplete: false, fields: [{ name: 'a', kind: 'string' as const }] },
      },
      purpose: 'table' as const,
    };
    return (await readDelimited(job, await openInput(job, name), request, splits)).table;
  },
);

const lineBreak = fc.constantFrom('\n', '\r\n', '\r');
const byteOrderMark = fc.constantFrom('', '\uFEFF');
// Inside quotes, these look like whole rows to a split that starts among them.
const text = fc
  .array(fc.constantFrom('x', 'é', '"', ',', '\n', '\r\n', '\r', '\ny,7\n', ' '), { maxLength: 6 })
  .map((parts) => parts.join(''));
const rows = fc.array(fc.record({ a: text, b: fc.integer() }), { minLength: 1, maxLength: 12 });

test('any split of CSV gives the same rows, and the same line for a bad one', async () => {
  const property = fc.asyncProperty(
    rows,
    lineBreak,
    byteOrderMark,
    fc.integer({ min: 1, max: 60 }),
    async (expected, end, mark, splits) => {
      const field = (a) => (/^[xé]+$/.test(a) ? a : `"${a.replaceAll('"', '""')}"`);
      const content = `${mark}a,b${end}${expected.map(({ a, b }) => `${field(a)},${b}`).join(end)}`;
      const read = (written) =>
        new DataFrame(session, readInSplits([], { name: addFile(`${++files}.csv`, written), splits })).collect();
      expect(await read(content)).toEqual(expected);
      await expect(read(`${content}${end}short`)).rejects.toThrow(`line ${content.split(/\r\n|\r|\n/).length + 1}:`);
    },
  );
  await fc.assert(property, runs);
});

test('any split of text gives the same lines', async () => {
  const lines = fc.array(fc.constantFrom('a', 'é🙂', 'long line', ' '), { maxLength: 8 });
  const property = fc.asyncProperty(
    lines,
    lineBreak,
    byteOrderMark,
    fc.integer({ min: 1, max: 30 }),
    async (expected, end, mark, splits) => {
      const name = addFile(`${++files}.txt`, mark + expected.join(end));
      expect(await sc.textFile(name, splits).collect()).toEqual(expected);
    },
  );
  await fc.assert(property, runs);
});

test('JSON gives the same rows as lines, as an array or as indented objects, wherever the cuts fall', async () => {
  const layouts = fc.constantFrom(
    (records) => records.map((record) => JSON.stringify(record)).join('\r\n'),
    (records) => JSON.stringify(records),
    (records) => JSON.stringify(records, undefined, 2),
    (records) => records.map((record) => JSON.stringify(record, undefined, 1)).join('\n'),
  );
  const property = fc.asyncProperty(rows, layouts, byteOrderMark, fc.nat(200), async (plain, layOut, mark, padding) => {
    const expected = plain.map(({ a, b }) => ({ a: `}]${a}\\`, b }));
    const name = addFile(`${++files}.json`, mark + layOut(expected) + ' '.repeat(padding));
    expect(await spark.read.json(name).collect()).toEqual(expected);
  });
  await fc.assert(property, runs);
});

test('a quoted field may be longer than a split, and than what a split first reads past its end', async () => {
  const long = 'row,1\n'.repeat(40_000);
  const read = await spark.read.csv(addFile('long.csv', `a,b\n${'x,1\n'.repeat(300)}"${long}",2\ny,3\n`)).collect();
  expect(read.slice(299)).toEqual([
    { a: 'x', b: 1 },
    { a: long, b: 2 },
    { a: 'y', b: 3 },
  ]);
});

test('the fast path reads dates as JavaScript does', async () => {
  const range = { min: new Date('1600-01-01'), max: new Date('2400-01-01'), noInvalidDate: true };
  const written = fc.sample(fc.date(range), { seed: 1, numRuns: 2000 }).map((date) => date.toISOString());
  const fields = written.map((time) => [time.slice(0, 10), time, time.slice(0, 19).replace('T', ' ')]);
  const read = await spark.read.csv(addFile('dates.csv', `a,b,c\n${fields.join('\n')}\n`)).collect();
  expect(read).toEqual(fields.map(([a, b, c]) => ({ a: new Date(a), b: new Date(b), c: new Date(`${c}Z`) })));
});

test('the fast path reads numbers as JavaScript does', async () => {
  const digits = fc.tuple(fc.integer(), fc.stringMatching(/^\d{1,12}$/)).map((parts) => parts.join('.'));
  const written = fc.sample(digits, { seed: 1, numRuns: 3000 });
  const read = await spark.read.csv(addFile('numbers.csv', `x\n${written.join('\n')}\n`)).collect();
  expect(read.map(({ x }) => x)).toEqual(written.map(Number));
});
