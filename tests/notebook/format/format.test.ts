import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Cell } from '../../../src/notebook/cell.ts';
import { parseNotebook } from '../../../src/notebook/format/parse.ts';
import { keepPythonAsProse } from '../../../src/notebook/format/python-prose.ts';
import { writeNotebook } from '../../../src/notebook/format/write.ts';

const contents = (cells: Cell[]) =>
  cells.map(({ kind, source, name }) => (name ? [kind, source, name] : [kind, source]));

test('python, ts, js and sql fences are cells, and the rest is prose', () => {
  const text =
    '# Title\n\n```ts\na\n```\n~~~JS\nb\n~~~\n```scala\nc\n```\nmore\n\n```sql best\nSELECT 1\n```\n```py\nd\n```';
  const cells = parseNotebook(text);
  expect(contents(cells)).toEqual([
    ['markdown', '# Title'],
    ['code', 'a'],
    ['code', 'b'],
    ['markdown', '```scala\nc\n```\nmore'],
    ['sql', 'SELECT 1', 'best'],
    ['python', 'd'],
  ]);
  expect(cells.map(({ written }) => written!.firstSourceLine)).toEqual([1, 4, 7, 9, 15, 18]);
});

test.each([
  ['another fence', '````md\n```ts\n1\n```\n````'],
  ['a comment', '<!--\n```ts\n1\n```\n-->'],
  ['a quotation', '> ```ts\n> 1\n> ```'],
  ['a list', '- step\n  ```ts\n  1\n  ```'],
  ['an indented block', '    ```ts\n    1\n    ```'],
])('a fence inside %s is no cell', (_, text) => {
  expect(contents(parseNotebook(text))).toEqual([['markdown', text]]);
});

test('an edit changes only its own cell, and keeps the line endings', () => {
  const [prose, first, second] = parseNotebook('\uFEFFHi\r\n\r\n\r\n~~~js\r\n1\r\n~~~\r\n\r\n```ts\r\n2\r\n```\r\n');
  expect(contents([prose, first])).toEqual([
    ['markdown', 'Hi'],
    ['code', '1'],
  ]);
  expect(writeNotebook([prose, first, { ...second, source: '`\n```\n`' }])).toBe(
    '\uFEFFHi\r\n\r\n\r\n~~~js\r\n1\r\n~~~\r\n\r\n````ts\r\n`\r\n```\r\n`\r\n````\r\n',
  );
});

const awkwardLine = fc.constantFrom(
  ...['', ' ', 'text', '- item', '```', '````', '~~~', '```ts', '  ```js', '~~~sql x', '```sql', '```python', '\uFEFF'],
  ...['<!--', '-->', '<!-- prose -->', '<!-- /prose -->', '<!-- /prose 2 -->'],
);
const awkwardText = (...endings: string[]) =>
  fc.array(fc.tuple(fc.constantFrom(...endings), awkwardLine)).map((lines) => lines.flat().slice(1).join(''));

test('any text is written back exactly (seed 1)', () => {
  const roundTrips = (text: string) => {
    expect(writeNotebook(parseNotebook(text))).toBe(text);
  };
  fc.assert(fc.property(awkwardText('\n', '\r\n', '\r'), roundTrips), { seed: 1, numRuns: 2000 });
});

test('any cells are read back as they were, new or moved from elsewhere (seed 2)', () => {
  const fresh = fc.record({
    id: fc.constant('id'),
    kind: fc.constantFrom('markdown', 'code', 'sql', 'python'),
    source: awkwardText('\n'),
  });
  const groups = fc.array(fc.oneof(fc.array(fresh, { maxLength: 2 }), awkwardText('\n').map(parseNotebook)), {
    maxLength: 4,
  });
  const roundTrips = (cells: Cell[][]) => {
    expect(contents(parseNotebook(writeNotebook(cells.flat())))).toEqual(contents(cells.flat()));
  };
  fc.assert(fc.property(groups, roundTrips), { seed: 2, numRuns: 2000 });
});

test('text from before Python cells keeps the cells that it had (seed 3)', () => {
  const keepsCells = (text: string) => {
    // No parser has ever had a cell for this tag.
    const before = contents(parseNotebook(text.replaceAll('python', 'pascal')));
    const migrated = keepPythonAsProse(text);
    expect(contents(parseNotebook(migrated))).toEqual(
      JSON.parse(JSON.stringify(before).replaceAll('pascal', 'python')),
    );
    expect(migrated !== text).toBe(parseNotebook(text).some(({ kind }) => kind === 'python'));
  };
  fc.assert(fc.property(awkwardText('\n', '\r\n'), keepsCells), { seed: 3, numRuns: 1000 });
});
