import { expect, test } from 'vitest';
import { useSpark } from '../../support/spark.ts';

const { spark, F } = useSpark();

async function valueOf(column) {
  return (await spark.range(1).select(column.as('value')).first()).value;
}

test.each([
  [String.raw`'a' RLIKE r'\Ga'`, String.raw`\G`],
  [String.raw`'a' RLIKE r'\p{InGreek}'`, String.raw`\p{InGreek}`],
  [String.raw`'aA' RLIKE r'(?i)(a)\1'`, 'a back reference that ignores case'],
  [String.raw`'b' RLIKE r'(a)?b\1'`, 'a back reference to a group that may not have matched'],
  ["regexp_extract('aa', '(|a)*', 0)", 'repeating a part that prefers to match nothing'],
  ["regexp_extract('ab', '(?:(a)|b)+', 1)", 'reading group 1'],
  ["format_string('%tY', 1L)", '%t'],
  ['hash(make_interval(1))', 'A hash of a calendar interval'],
  ["from_json('{}', 'a INT', map('locale', 'de'))", 'The option locale of from_json'],
  ['to_csv(struct(array(1)))', 'a field of type array<int>'],
])('%s is refused by name, where it could differ from Spark', async (text, name) => {
  const { message } = await valueOf(F.expr(text)).catch((error) => error);
  expect(message).toContain(name);
  expect(message).toContain('not supported');
});

test('a RegExp keeps its meaning for case and for code points', async () => {
  expect(await valueOf(F.regexp_replace(F.lit('É😀'), /é\u{1F600}/iu, 'x'))).toBe('x');
});

test('binary goes in and comes out as a Uint8Array', async () => {
  expect(await valueOf(F.concat(F.lit(Uint8Array.of(0, 255)), F.unhex(F.lit('80'))))).toEqual(
    Uint8Array.of(0, 255, 128),
  );
});

test('%f takes a decimal', async () => {
  expect(await valueOf(F.expr("format_string('%.1f%%', (id + 1) * 100.0 / 8)"))).toBe('12.5%');
});

test('an argument that is left out before a later one is an error, and not a shift', () => {
  expect(() => F.mask('id', undefined, 'q')).toThrow('F.mask needs its argument upper');
});
