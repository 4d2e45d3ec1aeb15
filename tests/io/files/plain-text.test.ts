import { expect, test } from 'vitest';
import { DATE, STRING, TIMESTAMP_NTZ } from '../../../src/engine/data/columns/data-types.ts';
import { needsQuotes } from '../../../src/io/files/delimited/sample.ts';
import { jsonOf, textOf } from '../../../src/io/files/fields/text-of.ts';
import { isPlainInCsv, isPlainInJson, type TextTest } from '../../../src/io/files/write/plain-text.ts';

const WORDS =
  'May September Mon. true NaN Infinity null n/a graph sep= e x USD 5 1st 2020 2020-05-05 1/2/20 10:30'.split(' ');
const PARTS = [...WORDS, ...' -.,"\\[(\né\u00a0５'.split(''), ' 5', ' 2020', ''];
const TEXTS = PARTS.flatMap((a) => PARTS.flatMap((b) => PARTS.map((c) => a + b + c)));

function passing(isPlain: TextTest) {
  return TEXTS.filter((text) => {
    const bytes = Buffer.from(`a${text}a`);
    return isPlain(bytes, 1, bytes.length - 1);
  });
}

test('text that is copied is text that would have been written unchanged', () => {
  const [csv, json] = [isPlainInCsv, isPlainInJson].map(passing);
  for (const texts of [csv, json]) expect(texts).toContain('graph 5');
  expect(csv.filter((text) => needsQuotes(text, 2))).toEqual([]);
  expect(json.filter((text) => jsonOf(text, STRING) !== `"${text}"`)).toEqual([]);
});

test.each([0, -1, 951_868_799_999, -62_167_219_200_001, 253_402_300_800_000])(
  '%d ms is spelled as Date does',
  (millis) => {
    const iso = new Date(millis).toISOString();
    expect(textOf(Math.floor(millis / 86_400_000), DATE)).toBe(iso.split('T')[0]);
    expect(textOf(BigInt(millis) * 1000n + 7n, TIMESTAMP_NTZ)).toBe(iso.replace('Z', '007'));
  },
);
