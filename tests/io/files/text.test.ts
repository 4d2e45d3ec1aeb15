import fc from 'fast-check';
import { expect, test } from 'vitest';
import { propertyRuns } from '../../support/property-runs.ts';
import { useSpark } from '../../support/spark.ts';

const { spark, sc, addFile } = useSpark();
let files = 0;
const add = (content) => addFile(`${++files}.txt`, content);
const linesOf = async (name, options?) => (await spark.read.text(name, options).collect()).map(({ value }) => value);
const withoutLastIfEmpty = (lines) => (lines.at(-1) === '' ? lines.slice(0, -1) : lines);

test('lines are those of a plain split, wherever the partitions are cut', async () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'é', '\n', '\r', ' '), maxLength: 30, size: 'max' });
  await fc.assert(
    fc.asyncProperty(text, fc.constantFrom('\n\n', 'aa', 'aéa', '\r'), async (content, lineSep) => {
      const name = add(content);
      const lines = withoutLastIfEmpty(content.split(/\r\n|\r|\n/));
      expect(await linesOf(name)).toEqual(lines);
      expect(await sc.textFile(name).collect()).toEqual(lines);
      expect(await linesOf(name, { lineSep })).toEqual(withoutLastIfEmpty(content.split(lineSep)));
    }),
    propertyRuns(25),
  );
});

test('rows longer than a split are whole', async () => {
  const rows = ['a'.repeat(200_000), '', 'b\n'.repeat(30_000) + 'c'];
  expect(await linesOf(add(rows.join('\n\n')), { lineSep: '\n\n' })).toEqual(rows);
});

test('wholetext gives a row for each file, and a byte-order mark is dropped', async () => {
  const names = [add('\ufeffa\r\nb\n'), add(''), add('c')];
  expect(await linesOf(names, { wholetext: true })).toEqual(['a\r\nb\n', 'c']);
  expect(await linesOf(names, { lineSep: 'b' })).toEqual(['a\r\n', '\n', 'c']);
  expect(await spark.read.format('text').schema('line STRING').load(names[2]).collect()).toEqual([{ line: 'c' }]);
});

test('what is not text is refused', async () => {
  await expect(linesOf(add(Buffer.from('a\nb\né\n', 'latin1')))).rejects.toThrow('line 3: the text is not valid UTF-8');
  await spark.range(3).write.parquet('numbers.parquet');
  await expect(linesOf('numbers.parquet')).rejects.toThrow('this is Parquet, not text');
});
