import { expect, test } from 'vitest';
import { uniformRandom } from '../../../bench/harness/generators.ts';
import { asLarge, readWith } from '../../support/large-files.ts';
import { useSpark } from '../../support/spark.ts';

const { spark, session, addFile } = useSpark();
const random = uniformRandom(7);
const digits = (count: number) => Array.from({ length: count }, () => Math.floor(10 * random())).join('');
const whole = (most: number) =>
  `${random() < 0.2 ? '-' : ''}${1 + Math.floor(9 * random())}${digits(Math.floor(most * random()))}`;

// Each of the four splits is longer than the window through which the kernel sees it.
const ROWS = Array.from({ length: 12_000 }, (_, row) => [
  row % 97 === 0 ? '0' : whole(15),
  row % 5 === 0 ? whole(9) : `${row % 7 === 0 ? '0' : whole(9)}.${digits(Math.floor(9 * random()))}1`,
  whole(8),
]);

test.each([
  [',', '\n', '.'],
  ['\t', '\r\n', '.'],
  [';', '\r\n', ','],
])('numbers of every length are exact, between %j and %j', async (sep, lineEnd, decimal) => {
  const lines = [['a', 'b', 'c'], ...ROWS].map((row) => row.join(sep).replace('.', decimal));
  const rows = await spark.read.csv(addFile('numbers.csv', lines.join(lineEnd))).collect();
  expect(rows.flatMap(Object.values).join()).toBe(ROWS.flat().map(Number).join());
});

test.each([
  ['007', '007'],
  ['00000001', '00000001'],
  ['12345678x', '12345678x'],
  ['1é', '1é'],
  ['1.5', 1.5],
  ['-0', -0],
  ['', null],
  ['-3', -3],
  ['2147483648', 2147483648],
  ['10000000000', 10000000000],
  ['9007199254740993', 9007199254740993n],
])('a late %j is not taken for a plain number', async (field, value) => {
  const lines = Array.from({ length: 2000 }, (_, n) => `${n},${n === 1800 ? field : 5}\n`);
  const frame = spark.read.csv(addFile(`late-${field}.csv`, `n,v\n${lines.join('')}`));
  expect(await frame.where('n = 1800').first()).toEqual({ n: 1800, v: value });
});

// All lengths up to that of the greatest 32-bit integer, which the kernel for whole splits takes, in several pieces each.
const INTEGERS = Array.from({ length: 9000 }, (_, row) => [
  row % 50,
  Math.floor(2 ** (31 * random())),
  row % 9 === 0 ? 2 ** 31 - 1 : 10 ** (row % 10),
]);

test.each([
  [' ', '\n', '\n'],
  ['\t', '\r\n', '\r\n'],
  [',', '\n', ''],
  [',', '\r\n', '\r'],
  [',', '\r', '\r'],
  [',', '\n', '\n\n'],
])('rows of only integers are exact, between %j and %j, and before %j', async (sep, lineEnd, fileEnd) => {
  const text = [['a', 'b', 'c'], ...INTEGERS].map((row) => row.join(sep)).join(lineEnd) + fileEnd;
  const rows = await spark.read.csv(addFile('integers.csv', text)).collect();
  expect(rows.flatMap(Object.values).join()).toBe(INTEGERS.join());
});

test.each(['7', '7,8,9', '7;8'])('a late row %j among integers is refused with its line', async (row) => {
  const lines = Array.from({ length: 2000 }, (_, n) => `${n === 1800 ? row : `${n},5`}\r\n`);
  const frame = spark.read.csv(addFile('uneven.csv', `n,v\r\n${lines.join('')}`));
  await expect(frame.count()).rejects.toThrow('line 1802');
});

test('checking a large file of integers needs no room for its rows', async () => {
  const name = addFile('digits.csv', `a,b,c,d\n${'1,2,3,4\n'.repeat(2 ** 19)}`);
  const { memory } = await spark.configure({});
  await spark.configure({ memory: '4m' });
  try {
    const frame = readWith(session, name, asLarge(2 ** 23, { scan: { isWhole: true } }));
    expect(await frame.count()).toBe(2 ** 19);
  } finally {
    await spark.configure({ memory });
  }
});
