import { describe, expect, test } from 'vitest';
import { blankSolutions } from '../../../src/notebook/format/blank-solutions.ts';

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
