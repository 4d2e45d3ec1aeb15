import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { sparkPython } from '../support/real-spark.ts';
import { sharedFile } from '../support/shared-data.ts';
import { useSpark } from '../support/spark.ts';
import { runExamples } from '../support/sql-examples.ts';

const { SPARK_HOME } = process.env;
const MIN_SHARE_THAT_AGREES = 0.9;

const api = useSpark();

test.skipIf(!SPARK_HOME)(
  "the examples of Spark's function catalogue agree or are refused by name (skipped unless SPARK_HOME is set)",
  { timeout: 900_000 },
  async () => {
    // The examples are Spark's own text, so they are recorded from the installed Spark and never kept.
    const output = join(api.folder, 'examples.json');
    await promisify(execFile)(sparkPython(SPARK_HOME!), [sharedFile('pyspark/sql_examples.py'), output], {
      cwd: api.folder,
      // Nothing runs long enough to repay the optimising compiler.
      env: { ...process.env, SPARK_SUBMIT_OPTS: '-XX:TieredStopAtLevel=1' },
    });

    const outcomes = await runExamples(api, JSON.parse(readFileSync(output, 'utf8')));

    expect(outcomes.length).toBeGreaterThan(800);
    expect(outcomes.filter(({ verdict }) => verdict === 'differs')).toEqual([]);
    const agreeing = outcomes.filter(({ verdict }) => verdict === 'agrees');
    expect(agreeing.length / outcomes.length).toBeGreaterThanOrEqual(MIN_SHARE_THAT_AGREES);
  },
);
