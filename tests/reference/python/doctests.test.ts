import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, test } from 'vitest';
import { useNotebook } from '../../support/notebook.ts';
import { sparkPython } from '../../support/real-spark.ts';
import { sharedFile } from '../../support/shared-data.ts';

const { SPARK_HOME } = process.env;
const HARNESS = sharedFile('pyspark/doctests.py');

const REQUIRED_SHARES = { rdd: 0.9, column: 0.9, dataframe: 0.85, functions: 0.75 };

describe.runIf(SPARK_HOME)("the examples in PySpark's docstrings", () => {
  const notebook = useNotebook();
  let examples: { area: string; name: string; text: string }[];

  beforeAll(async () => {
    const file = join(notebook.folder, 'examples.json');
    await promisify(execFile)(sparkPython(SPARK_HOME!), [HARNESS, 'extract', file]);
    examples = JSON.parse(readFileSync(file, 'utf8'));
  });

  test.each(Object.entries(REQUIRED_SHARES))(
    'of the area %s, at least %f pass',
    { timeout: 600_000 },
    async (area, share) => {
      const own = examples.filter((example) => example.area === area);
      const python = [
        `import json`,
        `harness = {'__name__': 'doctests'}`,
        `exec(open('${notebook.addFile('harness.txt', readFileSync(HARNESS))}').read(), harness)`,
        `examples = json.load(open('${notebook.addFile(`${area}.json`, JSON.stringify(own))}'))`,
        `scores = harness['score'](examples, spark)['${area}']`,
      ].join('\n');
      const [scoring, report] = await notebook.run(
        { python },
        { python: `print(len(scores), *(name for name, passed in scores.items() if not passed))` },
      );
      expect(scoring.error).toBeUndefined();
      const [count, ...failed] = report.text.split(' ');
      console.log(`${area}: ${own.length - failed.length} of ${own.length} pass`);
      expect(Number(count)).toBe(own.length);
      expect(1 - failed.length / own.length, `These fail: ${failed.join(', ')}`).toBeGreaterThanOrEqual(share);
    },
  );
});
