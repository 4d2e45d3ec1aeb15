import { describe, expect, test } from 'vitest';
import { buildColumn } from '../../../../src/engine/data/columns/build.ts';
import { concatColumns } from '../../../../src/engine/data/columns/concat.ts';
import { typeName } from '../../../../src/engine/data/columns/data-types.ts';
import { DictionaryBuilder, RunsBuilder, RunsView } from '../../../../src/engine/data/columns/dictionary.ts';
import { gather, sliceColumn } from '../../../../src/engine/data/columns/gather.ts';
import { inferType } from '../../../../src/engine/data/columns/infer-type.ts';
import { defaultPartitionCount } from '../../../../src/engine/data/columns/partitioning.ts';
import { readColumn } from '../../../../src/engine/data/columns/read.ts';
import { textsOf } from '../../../../src/engine/data/columns/text-table.ts';
import { scratchMemory } from '../../../support/scratch-memory.ts';

const memory = scratchMemory();
const { heap } = memory;

const COLUMNS = [
  ['bigint', [1, null, 2 ** 40, -(2n ** 63n), 9007199254740993n]],
  ['double', [0.5, NaN, null, -Infinity, 3]],
  ['boolean', [true, false, null, true, true]],
  ['string', ['', null, '\uFEFFé😀', '__proto__', 'a text that is longer than most']],
  ['timestamp', [new Date(0), new Date(-1), null, new Date('9999-12-31'), new Date('2020-02-29T01:02:03.004Z')]],
  ['array<array<string>>', [[], [['a', null]], null, [[], ['b']], [null]]],
  [
    'struct<a:bigint,b:string>',
    [{ a: 1, b: 'x' }, null, { a: null, b: null }, { a: 2, b: '' }, { a: 2 ** 33, b: 'x' }],
  ],
  ['void', [null, null, null, null, null]],
];

describe.each(COLUMNS)('a column of %s', (name, values) => {
  const type = inferType(values);
  const build = (part) => buildColumn(memory, type, part);
  const read = (column) => readColumn(heap, column, type);

  test('is inferred and read back', () => {
    expect(typeName(type)).toBe(name);
    expect(read(build(values))).toEqual(values);
  });

  test('is gathered, with null for -1', () => {
    const rows = [4, -1, 0, 3, 3, 2, 1];
    expect(read(gather(memory, build(values), Int32Array.from(rows)))).toEqual(rows.map((row) => values[row] ?? null));
  });

  test('is put together from slices and from other encodings', () => {
    const parts = [
      build(values.slice(0, 2)),
      gather(memory, build([]), Int32Array.of(-1)),
      build(values.slice(2, 3)),
      sliceColumn(build(values), 3, 5),
    ];
    expect(read(concatColumns(memory, type, parts))).toEqual(values.toSpliced(2, 0, null));
  });
});

test('a dictionary holds each string once', () => {
  const values = Array.from({ length: 5000 }, (_, i) => `word ${i % 1000}`);
  const column = buildColumn(memory, { kind: 'string' }, values);
  expect(column.dictionary.offsets.length).toBe(1001);
  expect(readColumn(heap, column, { kind: 'string' })).toEqual(values);
});

test('a value of another type is refused', () => {
  expect(() => buildColumn(memory, { kind: 'long' }, [1.5])).toThrow('A column of type bigint cannot hold 1.5.');
});

test('small data gets four partitions, and large data more', () => {
  expect([0, 10, 10_000_000].map((rows) => defaultPartitionCount(rows))).toEqual([4, 4, 20]);
});

test('texts added at once and one by one share a dictionary, with codes in order of first appearance', () => {
  // The first two have one hash and one length.
  const words = ['declinate', 'macallums', ''];
  for (let i = 0; i < 9000; i++) words.push('é'.repeat(i % 7) + ((i * i) % 4001).toString(36));
  const runs = new RunsBuilder(memory);
  for (const bytes of words.map((word) => new TextEncoder().encode(word))) runs.append(bytes, 0, bytes.length);
  const distinct = [...new Set(['first', ...words])];

  const dictionary = new DictionaryBuilder(memory);
  const codes = memory.allocate('i32', words.length);
  dictionary.addText('first');
  dictionary.addAll(textsOf(runs.finish()), codes);
  expect([...heap.view(codes)].map((code) => distinct[code])).toEqual(words);
  expect(distinct.map((word) => dictionary.addText(word))).toEqual([...distinct.keys()]);
  const entries = new RunsView(heap, dictionary.finish());
  expect(Array.from({ length: entries.size }, (_, code) => entries.text(code))).toEqual(distinct);
});
