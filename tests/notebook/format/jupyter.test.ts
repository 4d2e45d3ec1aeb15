import { describe, expect, test } from 'vitest';
import type { Output } from '../../../src/api/outputs/output.ts';
import type { Cell } from '../../../src/notebook/cell.ts';
import { readOutputs, writeOutputs } from '../../../src/notebook/format/jupyter/outputs.ts';
import { readJupyter } from '../../../src/notebook/format/jupyter/read.ts';
import { writeJupyter } from '../../../src/notebook/format/jupyter/write.ts';
import { cellsWithPictures, loadNotebook } from '../../../src/notebook/format/load.ts';
import { parseNotebook } from '../../../src/notebook/format/parse.ts';
import { writeNotebook } from '../../../src/notebook/format/write.ts';
import {
  FROM_COLAB,
  FROM_JUPYTER,
  FROM_KAGGLE,
  fromDatabricks,
  jupyterFile,
  PNG,
  printed,
} from '../../support/jupyter-files.ts';

const contents = (cells: Cell[]) =>
  cells.map(({ kind, source, name }) => (name ? [kind, source, name] : [kind, source]));
const load = (text: string, name = 'a.ipynb') => contents(loadNotebook(name, text).cells);

/** As the page does it, which stores the cells as Markdown. */
function saved(text: string, edit = (cell: Cell): Cell => cell): string {
  const opened = readJupyter(text);
  const cells = parseNotebook(writeNotebook(opened.cells));
  return writeJupyter(
    cells.map((cell, position) => ({ ...edit(cell), position })),
    opened,
  );
}

describe('opening', () => {
  test("gives a cell for each of Jupyter's, and takes only a whole cell of SQL for SQL", () => {
    expect(load(FROM_JUPYTER).slice(1)).toEqual([
      ['markdown', ''],
      ['markdown', '````raw\n\\newpage\n```\n````'],
      ['python', '%%time\ntotal = 1 + 1\nprint(total)'],
      ['sql', 'SELECT 1', 'best'],
      ['python', '%sql SELECT 1\nx = 2'],
    ]);
    expect(cellsWithPictures(loadNotebook('download', FROM_JUPYTER))[0].source).toContain(
      `![plan](data:image/png;base64,${PNG})`,
    );
    expect(load(FROM_COLAB)[1]).toEqual(['python', '!pip install pyspark\n1']);
    expect(load(FROM_KAGGLE)).toEqual([
      ['markdown', 'a\nb'],
      ['python', 'x = 1\nx'],
    ]);
  });

  test("follows Databricks' languages, in both of its formats", () => {
    const sources = ['%md # Lab', '%sql\nSELECT 1', '%sql SELECT 2', '_sqldf.show()', '%sh ls'];
    const expected = [
      ['markdown', '# Lab'],
      ['sql', 'SELECT 1'],
      ['sql', 'SELECT 2', '_sqldf'],
      ['python', '_sqldf.show()'],
      ['python', '%sh ls'],
    ];
    expect(load(fromDatabricks('python', ...sources))).toEqual(expected);
    const commands = sources.map((source) =>
      source.startsWith('%') ? source.replace(/^/gm, '# MAGIC ') : `# DBTITLE 1,A\n${source}`,
    );
    const { cells } = loadNotebook(
      'a.py',
      `# Databricks notebook source\n${commands.join('\n\n# COMMAND ----------\n\n')}\n`,
    );
    expect(contents(cells)).toEqual(expected);
    expect(cells.map(({ written }) => written!.firstSourceLine)).toEqual([2, 7, 11, 16, 20]);
    expect(load(fromDatabricks('sql', 'SELECT 1', '%python\nx'))).toEqual([
      ['sql', 'SELECT 1'],
      ['python', 'x'],
    ]);
  });

  test('a script is one cell', () => {
    expect(load('# %%\r\nprint("""\r\n```ts\r\n""")\r\n', 'a.py')).toEqual([
      ['python', '# %%\nprint("""\n```ts\n""")'],
    ]);
  });

  test.each([
    ['', 'It is empty'],
    [FROM_JUPYTER.slice(0, 200), 'It is not JSON'],
    ['<!DOCTYPE html>', 'It is a web page'],
    ['{\n<<<<<<< HEAD\n', 'merge conflict at line 2'],
    ['null', 'no Jupyter notebook'],
    ['{ "nbformat": 3, "worksheets": [] }', "in Jupyter's format 3"],
    [jupyterFile([{ cell_type: 'code', source: [1] }]), 'at cells.0.source'],
    [jupyterFile([], { kernelspec: { name: 'ir' } }), 'Its language is R'],
    [jupyterFile([], { language_info: { name: 'scala' } }), 'Its language is scala'],
    [fromDatabricks('scala', '1'), 'Its language is scala'],
  ])('says what is wrong (%#)', (text, message) => expect(() => load(text)).toThrow(message));
});

describe('saving', () => {
  test('a valid file that was not edited gives the same bytes', () => {
    expect(saved(FROM_JUPYTER)).toBe(FROM_JUPYTER);
    const databricks = fromDatabricks('python', '%md # Lab', '%sql SELECT 2', '_sqldf');
    expect(saved(databricks)).toBe(`${databricks}\n`);
  });

  test('an edited cell keeps its id, its metadata, its type and its magic', () => {
    const edit = (cell: Cell) => ({ ...cell, source: cell.source.replace(/1|newpage/, '9') });
    for (const text of [FROM_JUPYTER, fromDatabricks('python', '%md # Lab 1', '%sql\nSELECT 1', '_sqldf')]) {
      const { cells } = JSON.parse(text);
      const expected = cells.map((cell) => ({ ...cell, source: cell.source.join('').replace(/1|newpage/, '9') }));
      expect(JSON.parse(saved(text, edit)).cells.map((cell) => ({ ...cell, source: cell.source.join('') }))).toEqual(
        expected,
      );
    }
  });

  test('a cell whose kind changed loses only the keys that its new type may not have', () => {
    const { cells } = JSON.parse(
      saved(FROM_JUPYTER, (cell) => ({ ...cell, kind: cell.kind === 'markdown' ? 'python' : 'markdown' })),
    );
    expect(Object.keys(cells[0])).toEqual(['cell_type', 'execution_count', 'id', 'metadata', 'outputs', 'source']);
    expect(cells[3]).toEqual({
      cell_type: 'markdown',
      id: 'sum',
      metadata: JSON.parse(FROM_JUPYTER).cells[3].metadata,
      source: expect.any(Array),
    });
  });

  test("what nbformat's schema refuses is repaired", () => {
    const colab = JSON.parse(saved(FROM_COLAB));
    expect(colab).toMatchObject({
      nbformat_minor: 5,
      cells: [{ id: 'aB3' }, { id: expect.stringMatching(/^\w{8}$/), execution_count: null }],
    });
    expect(colab.cells[1].outputs[0].execution_count).toBeNull();
    const kaggle = JSON.parse(saved(FROM_KAGGLE));
    expect(kaggle.cells[0]).toEqual({ cell_type: 'markdown', source: 'a\nb', metadata: {} });
    expect(kaggle.metadata).toMatchObject({ kernelspec: { display_name: 'python3' }, kaggle: { accelerator: 'none' } });
  });

  test.each([
    ['```ts\n1\n```\n```sql a\n2\n```\nText', 'typescript'],
    ['```ts\n1\n```\n```python\n2\n```\n```sql\n3\n```\n```python\n2\n```', 'python'],
  ])('any notebook opens again with the same cells (%#)', (markdown, language) => {
    const text = writeJupyter(parseNotebook(markdown));
    expect(load(text)).toEqual(contents(parseNotebook(markdown)));
    const { cells, metadata } = JSON.parse(text);
    expect(metadata.language_info.name).toBe(language);
    expect(new Set(cells.map(({ id }) => id)).size).toBe(cells.length);
  });
});

test('outputs are written as Jupyter has them', () => {
  const outputs: Output[] = [
    { kind: 'log', level: 'log', text: 'a', isPartial: true },
    { kind: 'log', level: 'log', text: 'b\nc' },
    { kind: 'notice', text: 'Note' },
    { kind: 'table', columns: [{ name: '<x>', type: 'string' }], rows: [['&']], totalRows: 5 },
    { kind: 'error', error: { name: 'KeyError', message: "'a'", details: {} } },
  ];
  const [stream, notice, table, error] = writeOutputs(outputs);
  expect([stream, notice]).toEqual([printed('ab\nc\n'), { ...printed('Note\n'), name: 'stderr' }]);
  expect(table.data['text/html'].join('')).toMatch(/<th>&lt;x&gt;<\/th>.*<td>&amp;<\/td>.*first 1 of 5 rows/s);
  expect(error).toMatchObject({ output_type: 'error', ename: 'KeyError', evalue: "'a'" });
});

test("a file's outputs become data, without scripts or terminal codes", () => {
  const shown = (data: object) => ({ output_type: 'display_data', data });
  const outputs = readOutputs([
    printed('\x1b[31m10%\r100%\x1b[0m\r\ndone\n'),
    shown({ 'image/png': `${PNG}\n`, 'text/plain': ['<Figure>'] }),
    shown({ 'text/html': ['<b onclick="x()">a</b><script>x()</script>'] }),
    shown({ 'text/html': '<script>x()</script>', 'text/plain': 'Chart' }),
    shown({ 'application/javascript': 'x()' }),
    shown({ 'text/html': '<style scoped>.ansiout {}</style><div class="ansiout"></div>' }),
  ]);
  expect(outputs).toMatchObject([
    { kind: 'log', text: '100%\ndone' },
    { kind: 'image', base64: PNG },
    { kind: 'html', text: 'a' },
    { kind: 'value', text: 'Chart' },
    { kind: 'notice' },
  ]);
  expect(JSON.stringify(outputs)).not.toContain('x()');
});
