import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseExpressionText } from '../../src/engine/sql/syntax/parse.ts';
import { JobLog } from '../../src/cli/spark/job-log.ts';
import { scalaComment, scalaLines, ScalaNames, scalaString } from '../../src/spark-export/text/scala.ts';
import { sqlName, sqlString } from '../../src/spark-export/text/sql.ts';

const FRAGMENTS = [
  '"',
  '"""',
  "'",
  '`',
  '\\',
  '\\u0022',
  'u000a',
  '$',
  '${x}',
  '\n',
  '\r',
  '\u2028',
  '\0',
  '\ud800',
  '😀',
  '|',
  '*/',
  'a',
  ' ',
];
const awkward = fc.array(fc.constantFrom(...FRAGMENTS), { minLength: 1 }).map((fragments) => fragments.join(''));
const forAll = (check: (text: string) => unknown) =>
  fc.assert(
    fc.property(awkward, (text) => void check(text)),
    { seed: 1 },
  );

test("a Scala string has only JSON's escapes, which give the text back", () => {
  forAll((text) => expect(JSON.parse(scalaString(text))).toBe(text));
  const long = '€"'.repeat(30_000);
  const chunks = JSON.parse(scalaString(long).replace(/^Seq\((.*)\)\.mkString$/, '[$1]'));
  expect(chunks.join('')).toBe(long);
  expect(Math.max(...chunks.map((chunk) => Buffer.byteLength(chunk)))).toBeLessThan(65_535);
});

test('triple quotes hold only text that needs no escape', () => {
  expect(scalaLines('SELECT $a\n|b')).toBe('"""SELECT $a\n  ||b""".stripMargin');
  for (const text of ['a\n"""', 'a\n\\u0041', 'a\r\nb']) expect(scalaLines(text)).toMatch(/^Seq\(/);
});

test('a comment stays one line, with no escape that Scala could read', () => {
  forAll((text) => expect(scalaComment(text)).toMatch(/^\/\/ [^\n\r\u2028\\]*$/));
});

test('SQL reads a name and a string back as they were', () => {
  forAll((text) => {
    expect(parseExpressionText(sqlString(text))).toMatchObject({ kind: 'literal', value: text });
    expect(parseExpressionText(sqlName(text))).toMatchObject({ kind: 'column', path: [text] });
  });
});

test('values get names that Scala takes, and that differ in more than case', () => {
  const names = new ScalaNames();
  const claimed = ['best', 'Best', 'val', 'spark', '$', '2nd_', 'café'].map((name) => names.claim(name));
  expect(claimed).toEqual(['best', 'best2', 'val2', 'spark2', 'table', 'nd', 'cafe']);
});

test.each([
  ['INFO ClientEndpoint: State of driver driver-20250101-0001 is FINISHED, exiting spark-submit JVM.', true],
  ['INFO ClientEndpoint: State of driver driver-20250101-0001 is FAILED, exiting spark-submit JVM.', false],
  ['INFO ClientEndpoint: State of driver-20250101-0001 is RUNNING', undefined],
  ['\t final status: KILLED', false],
  ['\t phase: Succeeded', true],
])("a driver's fate is read from %j", (line, succeeded) => {
  const log = new JobLog([], () => {});
  log.read(line);
  expect(log.driverSucceeded).toBe(succeeded);
});
