// A file that is read as jobs need it must give what the same file gives when it is checked whole first.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { asLarge, readWith } from '../support/large-files.ts';
import { propertyRuns } from '../support/property-runs.ts';
import { useSpark } from '../support/spark.ts';

const { session, addFile, notices } = useSpark();
const runs = propertyRuns(12);
/** More than the first rows, from which the layout is guessed. */
const ROWS = 260;
let files = 0;

const mode = fc.constantFrom('failfast', 'dropmalformed', 'permissive');
const splitBytes = fc.integer({ min: 500, max: 3000 });
const firstQuery = fc.constantFrom('nothing', 'take', 'column', 'count');

async function outcomeOf(frame, query) {
  notices.length = 0;
  try {
    const asked = query(frame);
    const rows = await asked.collect();
    const said = notices.filter((notice) => /bad row/.test(notice));
    return { rows, said, types: await asked.dtypes() };
  } catch (error) {
    // How many more bad rows there are depends on how far the file was read.
    return { error: error.message.replace(/ The file has .*/, '') };
  }
}

async function expectSame(content, extension, settings, bytes, first, column) {
  const name = addFile(`${++files}.${extension}`, content);
  const [lazy, whole] = [asLarge(bytes, settings), settings].map((each) => readWith(session, name, each));
  const expected = await outcomeOf(whole, (frame) => frame);
  if (first === 'take') await lazy.take(1).catch(() => {});
  // An error in a column that a query does not use need not stop it.
  const queries = expected.rows && {
    count: [(frame) => frame.groupBy().count()],
    column: [(frame) => frame.select(column)],
  };
  for (const query of queries?.[first] ?? [])
    expect(await outcomeOf(lazy, query)).toEqual(await outcomeOf(whole, query));
  expect(await outcomeOf(lazy, (frame) => frame)).toEqual(expected);
}

const usualField = fc.constantFrom('7', '', '1.5', '2020-01-02', '03/04/2020', 'word', 'true', '"a\nb"', '"12"');
const oddField = fc.constantFrom(
  ...['2.5', '007', 'oops', 'NA', '', '9', '13/01/2020', '01/13/2020', '2020-01-02 03:04:05', '1,2', '5"'],
  ...['"x\n1,2,3\n4,5,6\ny"', '"\n"', '",\n,"', '"say ""hi""\n"', '99999999999999999999'],
);
const surprises = (value) =>
  fc.array(fc.record({ row: fc.integer({ min: 205, max: ROWS - 1 }), column: fc.nat(2), value }), { maxLength: 4 });

test('CSV gives the same rows, types, bad rows and errors', async () => {
  const property = fc.asyncProperty(
    fc.tuple(usualField, usualField),
    surprises(oddField),
    fc.constantFrom('\n', '\r\n'),
    fc.record({ mode }),
    splitBytes,
    firstQuery,
    (usual, odd, end, settings, bytes, first) => {
      const rows = Array.from({ length: ROWS }, (_, row) => [`${row}`, ...usual]);
      for (const { row, column, value } of odd) rows[row][column] = value;
      const content = ['n,a,b', ...rows.map((row) => row.join(','))].join(end);
      return expectSame(content, 'csv', { ...settings, header: true }, bytes, first, 'a');
    },
  );
  await fc.assert(property, runs);
});

const usualValue = fc.constantFrom(7, null, 1.5, '2020-01-02', '},{"n":1}', { x: 1 }, [{ x: 1 }, { x: 2 }], {
  x: null,
});
const oddValue = fc.constantFrom(2.5, 'oops', null, 9, true, { y: 'new' }, { x: 'text' }, [1], [{ x: 0.5 }]);
const layOut = fc.constantFrom(
  (records) => records.map((record) => JSON.stringify(record)).join('\n'),
  (records) => JSON.stringify(records),
  (records) => JSON.stringify(records, undefined, 1),
  (records) => records.map((record) => JSON.stringify(record, undefined, 1)).join('\n'),
);

test('JSON gives the same rows, types, bad rows and errors', async () => {
  const property = fc.asyncProperty(
    usualValue,
    surprises(oddValue),
    fc.option(fc.integer({ min: 2, max: ROWS - 1 }), { freq: 2 }),
    layOut,
    fc.record({ mode }),
    splitBytes,
    firstQuery,
    (a, odd, badRow, write, settings, bytes, first) => {
      const records: unknown[] = Array.from({ length: ROWS }, (_, n) => ({ n, a }));
      for (const { row, column, value } of odd) records[row][['n', 'a', 'late'][column]] = value;
      if (badRow !== null) records[badRow] = 5;
      return expectSame(write(records), 'json', settings, bytes, first, 'a');
    },
  );
  await fc.assert(property, runs);
});
