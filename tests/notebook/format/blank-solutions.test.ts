import { describe, expect, test } from 'vitest';
import { blankSolutions } from '../../../src/notebook/format/blank-solutions.ts';
import { codeCell, jupyterFile, PNG, printed, proseCell, PYTHON_3 } from '../../support/jupyter-files.ts';

const lines = (...parts: string[]) => `${parts.join('\n')}\n`;
const code = (...parts: string[]) => ['```ts', ...parts, '```'];
const blank = (text: string) => blankSolutions(text, 'book.md');

describe("the students' copy", () => {
  test.each([
    [
      code('f(() => {', '  // BEGIN SOLUTION', '  secret', '  // END SOLUTION', '})'),
      code('f(() => {', '  // Your code here', '})'),
    ],
    [
      code(
        '// BEGIN SOLUTION',
        'secret // too',
        '// STARTER',
        '// if (a) {',
        '',
        '//   b // why',
        '// }',
        '// END SOLUTION',
      ),
      code('if (a) {', '', '  b // why', '}'),
    ],
    [
      ['~~~sql top', '-- BEGIN SOLUTION', 'secret', '-- STARTER', '-- SELECT 1', '-- END SOLUTION', '~~~'],
      ['~~~sql top', 'SELECT 1', '~~~'],
    ],
    [
      [
        'Why?',
        '<!-- BEGIN SOLUTION -->',
        'secret',
        ...code('secret'),
        '<!-- END SOLUTION -->',
        'Write `// BEGIN SOLUTION`.',
      ],
      ['Why?', '*Your answer here.*', 'Write `// BEGIN SOLUTION`.'],
    ],
  ])('has no solution, and keeps the rest (%#)', (source, expected) => {
    for (const ending of ['\n', '\r\n']) {
      const spell = (parts: string[]) => lines(...parts).replaceAll('\n', ending);
      expect(blank(spell(source))).toEqual({ text: spell(expected), solutions: 1 });
    }
  });

  test.each([
    [code('// BEGIN SOLUTION', 'secret'), /line 2: this solution never ends/],
    [code('secret', '// END SOLUTION'), /line 3: END SOLUTION has no BEGIN/],
    [code('// STARTER'), /line 2: STARTER has no BEGIN/],
    [code('// BEGIN SOLUTION', '// BEGIN SOLUTION'), /line 3: the solution that begins at line 2/],
    [[...code('// BEGIN SOLUTION'), ...code('// END SOLUTION')], /line 2: .*same cell.*line 5/],
    [['<!-- BEGIN SOLUTION -->', ...code('// END SOLUTION')], /line 1: .*must end in prose/],
    [code('<!-- BEGIN SOLUTION -->'), /line 2: this marker is for prose/],
    [code('// BEGIN SOLUTION', '// STARTER', 'secret', '// END SOLUTION'), /line 4: .*must begin with \/\//],
    [code('// BEGIN SOLUTION', '// STARTER', '// STARTER'), /line 4: .*only one STARTER/],
    ...[
      '// begin solution',
      '/* BEGIN SOLUTION */',
      '### BEGIN SOLUTION',
      '// BEGIN SOLUTON',
      'secret // SOLUTION',
      'a // BEGIN SOLUTION',
    ].map((marker): [string[], RegExp] => [code(marker), /^book.md, line 2: .* looks like a marker/]),
  ])('is refused for a malformed marker (%#)', (source, message) => {
    expect(() => blank(lines(...source))).toThrow(message);
  });
});

describe('in Python', () => {
  /** `<` and `>` stand for the markers. */
  const marked = (text: string) =>
    text.replace(/^( *)<$/gm, '$1# BEGIN SOLUTION').replace(/^( *)>$/gm, '$1### END SOLUTION');
  const blankScript = (text: string) => blankSolutions(marked(text), 'job.py').text;

  test.each([
    ['<\nx = 1\n>\nx', '# Your code here\nx'],
    ['def f():  # (\n<\n    return ")"\n>', 'def f():  # (\n    pass  # Your code here'],
    ['def f():\n    """Doc:"""\n    <\n    return 1\n    >', 'def f():\n    """Doc:"""\n    # Your code here'],
    ['if a:\n  <\n  b\n  >\nelse:\n  c', 'if a:\n  pass  # Your code here\nelse:\n  c'],
    ['(df\n  <\n  .limit(1)\n  >\n  .count())', '(df\n  # Your code here\n  .count())'],
    ['f(lambda x:\n  <\n  x,\n  >\n  2)', 'f(lambda x:\n  ...,  # Your code here\n  2)'],
    ['[\n<\nx\n>\nfor x in y]', '[\n...  # Your code here\nfor x in y]'],
    ['def f():\n    <\n    return 1\n    # STARTER\n    # return None\n    >\nf()', 'def f():\n    return None\nf()'],
  ])('what replaces a solution keeps the code valid: %j', (source, expected) => {
    expect(blankScript(source)).toBe(expected);
  });

  test.each([
    '<\nfor x in y:\n>\n  f(x)',
    '<\nif a:\n  b\n>\nelse:\n  c',
    'try:\n  a\n<\nexcept E:\n  b\n>',
    '<\nf(1,\n>\n2)',
  ])('a solution that is part of a statement is refused: %j', (source) =>
    expect(() => blankScript(source)).toThrow('would not be valid Python'),
  );

  test.each(['x = 1  # SOLUTION', '### BEGIN HIDDEN TESTS'])("%s, another tool's marker, is refused", (source) => {
    expect(() => blankScript(source)).toThrow('looks like a marker');
  });

  test.each([
    [
      codeCell('a', 'x = 42', { metadata: { nbgrader: { solution: true } } }),
      'cell 1: nbgrader has this cell as an answer',
    ],
    [proseCell('a', 'Why?\n=== BEGIN MARK SCHEME ===\nSo.'), 'looks like a marker'],
  ])('an answer that only nbgrader would hide is refused', (cell, message) => {
    expect(() => blankSolutions(jupyterFile([cell]), 'lab.ipynb')).toThrow(message);
  });

  test('a Jupyter notebook keeps its metadata, and loses all that may show an answer', () => {
    const metadata = { nbgrader: { grade_id: 'q1' } };
    const pictures = { 'task.png': { 'image/png': PNG }, 'secret.png': { 'image/png': PNG } };
    const text = jupyterFile(
      [
        codeCell('a', marked('<\nx = "secret"\n>'), { metadata, execution_count: 3, outputs: [printed('secret')] }),
        codeCell('b', 'x', { outputs: [printed('secret')] }),
        proseCell('c', '![](attachment:task.png)\n<!-- BEGIN SOLUTION -->\n![](attachment:secret.png)', {
          attachments: pictures,
        }),
        codeCell('d', '"secret"'),
        proseCell('e', '<!-- END SOLUTION -->'),
        codeCell('f', '%%sql\n-- BEGIN SOLUTION\nSELECT secret\n-- END SOLUTION'),
      ],
      { ...PYTHON_3, widgets: { state: 'secret' } },
    );
    expect(JSON.parse(blankSolutions(text, 'lab.ipynb').text)).toEqual(
      JSON.parse(
        jupyterFile([
          codeCell('a', '# Your code here', { metadata }),
          codeCell('b', 'x'),
          proseCell('c', '![](attachment:task.png)', { attachments: { 'task.png': pictures['task.png'] } }),
          proseCell('e', '*Your answer here.*'),
          codeCell('f', '%%sql\n-- Your query here'),
        ]),
      ),
    );
    expect(() => blankSolutions(jupyterFile([codeCell('a', marked('1\n<'))]), 'lab.ipynb')).toThrow(
      'lab.ipynb, cell 1, line 2:',
    );
  });
});
