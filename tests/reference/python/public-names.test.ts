import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { useNotebook } from '../../support/notebook.ts';
import { sparkPython } from '../../support/real-spark.ts';

const { SPARK_HOME } = process.env;
const SCRIPT = join(import.meta.dirname, 'public_names.py');

describe.runIf(SPARK_HOME)("PySpark's public names", () => {
  const notebook = useNotebook();

  test('are there with the same parameters, or say what to use', async () => {
    const { stdout } = await promisify(execFile)(sparkPython(SPARK_HOME!), [SCRIPT]);
    expect(Object.keys(JSON.parse(stdout)).length).toBeGreaterThan(1000);
    const python = [
      `import json`,
      `script = {'__name__': 'public_names'}`,
      `exec(${JSON.stringify(readFileSync(SCRIPT, 'utf8'))}, script)`,
      `print(*script['differences'](json.loads(${JSON.stringify(stdout)})), 'Compared.', sep='\\n')`,
    ].join('\n');
    const [{ text }] = await notebook.run({ python });
    expect(text).toBe('Compared.');
  });
});
