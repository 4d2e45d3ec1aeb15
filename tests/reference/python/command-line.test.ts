import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { startCli } from '../../support/cli.ts';
import { codeCell, jupyterFile, printed, proseCell } from '../../support/jupyter-files.ts';

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'kindling-test-')));
afterAll(() => rmSync(folder, { recursive: true }));

function write(files: Record<string, string>) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

const run = (file: string, ...args: string[]) => startCli(folder, ['run', file, '--executors', '1', ...args]).result();

const JOB = `import os, sys
from pyspark.sql import SparkSession
from words import split

if __name__ == '__main__':
    sc = SparkSession.builder.getOrCreate().sparkContext
    print(sys.argv, os.path.basename(__file__), os.path.exists(__file__))
    print(sc.textFile(sys.argv[1]).flatMap(split).count(), len(open(sys.argv[1]).read()))
    print('aside', file=sys.stderr)
    print('50%\\rdone', end='')
    'not shown'
    sys.exit(int(sys.argv[3]))
`;

test('a script runs as under python: its arguments, paths, modules, output and exit code', async () => {
  write({ 'jobs/count.py': JOB, 'jobs/words.py': 'def split(line):\n    return line.split()\n', 'in.txt': 'a b\nc\n' });
  expect(await run('jobs/count.py', '--', 'in.txt', '--help', '3')).toEqual({
    stdout: "['jobs/count.py', 'in.txt', '--help', '3'] count.py True\n3 6\n50%\rdone",
    stderr: 'aside\n',
    code: 3,
  });
});

test.each([
  ['import sys\n1\nsys.exit()\nprint("never")', '', 0],
  ['raise SystemExit("Usage: a.py FILE")', 'Usage: a.py FILE\n', 1],
  [
    'from ratio import ratio\n\nratio(0)',
    expect.stringMatching(
      /^a.py failed at line 3\n {2}a.py:3\n {4}ratio\(0\)\n.*ratio.py:2, in ratio\n {4}return 1 \/ n\nZeroDivisionError: division by zero\n$/,
    ),
    1,
  ],
])('the script %j ends as it would under python', async (source, stderr, code) => {
  write({ 'a.py': source, 'ratio.py': 'def ratio(n):\n    return 1 / n\n' });
  expect(await run('a.py')).toEqual({ stdout: '', stderr, code });
});

test('a Jupyter notebook runs beside its data, and its stored outputs are in neither the output nor the report', async () => {
  const cells = [
    proseCell('a', '# Marks'),
    codeCell('b', "spark.read.csv('marks.csv', header=True).createOrReplaceTempView('marks')", {
      outputs: [printed('forged')],
    }),
    codeCell('c', '%%sql\nSELECT count(*) AS n FROM marks'),
    codeCell('d', 'x = 1\nx[0]'),
  ];
  write({ 'course/lab.ipynb': jupyterFile(cells), 'course/marks.csv': 'mark\n1\n2\n' });
  const { stdout, stderr, code } = await run('course/lab.ipynb', '--html', 'report.html');
  expect({ stdout, code }).toEqual({ stdout: 'n\n-\n2\n(1 row)\n', code: 1 });
  expect(stderr).toContain('Cell 3 failed at line 2 (course/lab.ipynb)\n  cell 3, line 2\n    x[0]\nTypeError');
  expect(readFileSync(join(folder, 'report.html'), 'utf8')).not.toContain('forged');
});
