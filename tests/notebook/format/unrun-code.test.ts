import { expect, test } from 'vitest';
import { loadNotebook } from '../../../src/notebook/format/load.ts';
import { unrunCodeNotice, whyNotRunnable } from '../../../src/notebook/format/unrun-code.ts';

const fences = (...tags: string[]) => tags.map((tag) => `\`\`\`${tag}\n1\n\`\`\`\n`).join('');
const refusalOf = (text: string, file = 'a.md') => whyNotRunnable(file, text, loadNotebook(file, text));

test.each([
  ['a.md', '', 'It is empty.'],
  ['a.md', '# Title\n\nWords.', 'It has only prose.'],
  ['a.md', '```ts\n\n```', 'It has 1 empty cell.'],
  ['a.md', fences('scala', '', 'scala'), '2 fences tagged "scala", from line 1; 1 fence with no tag, at line 4.'],
  ['a.md', fences('typscript'), 'at line 1 (did you mean "typescript"?).'],
  ['a.md', '- Step\n  ```ts\n  1\n  ```', '1 fence tagged "ts" inside a list, at line 2.'],
  ['a.ipynb', '{ "cells": [], "nbformat": 4 }', 'It has no code'],
  ['a.ts', 'console.log(1)', 'It is a script'],
  ['a.py', '\n', 'It has no code'],
  ['a.csv', 'a,b\n1,2', 'It is a data file'],
])('%s holding %j has nothing to run', (file, text, found) => {
  expect(refusalOf(text, file)).toContain(`"${file}" has nothing to run.`);
  expect(refusalOf(text, file)).toContain(found);
});

test.each(['Javascrpt', 'slq', 'sqll', '{ts}', 'ts,', 'pyspark', '{python}'])(
  'a fence tagged %s is refused beside cells too',
  (tag) => {
    expect(refusalOf(fences('ts', tag))).toContain(`would not run: 1 fence tagged "${tag}", at line 4 (did you mean`);
  },
);

test('other languages beside cells get a notice, and text that is only shown gets none', () => {
  const text = fences('TS', 'scala', 'tsx', 'json', 'text', 'sh', 'tsv', '');
  expect(refusalOf(fences('sql', 'sql-output'))).toBeUndefined();
  expect(refusalOf(text)).toBeUndefined();
  expect(unrunCodeNotice('a.md', text)).toContain(
    ': 1 fence tagged "scala", at line 4; 1 fence tagged "tsx", at line 7. ',
  );
  expect(unrunCodeNotice('a.md', fences('sql', 'text'))).toBeUndefined();
});
