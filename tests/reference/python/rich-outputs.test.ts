// Pyodide's wheels of pandas and Matplotlib need the network, so these run our side under CPython, with the real ones.
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import type { HtmlOutput, ImageOutput } from '../../../src/api/outputs/rich-outputs.ts';
import { plainText } from '../../../src/notebook/rich/html-text.ts';
import { htmlOutput } from '../../../src/notebook/rich/parse-html.ts';
import { checkedOutput } from '../../../src/notebook/runner/validation.ts';
import { sparkPython } from '../../support/real-spark.ts';

const { SPARK_HOME, MATPLOTLIB_PYTHON } = process.env;

function sentBy(python: string, part: string) {
  const env = { ...process.env, PYTHONPATH: 'src/python', PYTHONDONTWRITEBYTECODE: '1' };
  return JSON.parse(execFileSync(python, ['tests/reference/python/rich_outputs.py', part], { env, encoding: 'utf8' }));
}

test.runIf(SPARK_HOME)("pandas's frames are tables, with their text for a terminal", () => {
  const { frame, others } = sentBy(sparkPython(SPARK_HOME!), 'tables');
  const [[, html, text]] = frame;
  const output = checkedOutput(htmlOutput(html, text)) as HtmlOutput;
  expect(plainText(output.nodes)).toBe('\ttown\tsales\n0\tUlm\t1.5\n1\t<b>Zoë</b>\tNaN');
  expect(output).toMatchObject({ isIncomplete: false, text: expect.stringMatching(/^ +town +sales\n0 +Ulm +1\.5\n/) });
  expect(others).toEqual([false, false]);
});

test.runIf(MATPLOTLIB_PYTHON)('a figure is shown once: at show(), as a value, or at the end of its cell', () => {
  const sent: Record<string, [string, ImageOutput][]> = sentBy(MATPLOTLIB_PYTHON!, 'figures');
  const titles = Object.entries(sent).map(([name, calls]) => [name, calls.map(([, { text }]) => text)]);
  expect(Object.fromEntries(titles)).toEqual({
    show: ['First'],
    end: ['Second', 'Third'],
    expression: ['Last expression'],
    changed: ['Before', 'After'],
    'other backend': [],
  });
  const [[, image]] = sent.show;
  expect(checkedOutput(image)).toMatchObject({ kind: 'image', mediaType: 'image/png' });
  expect(Buffer.from(image.base64, 'base64').readUInt32BE(16)).toBe(2 * image.width!);
  expect(image.width).toBeGreaterThan(300);
  expect(image.width).toBeLessThan(420);
});
