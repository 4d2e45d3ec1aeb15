import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { expectSameRows, readAnswers, SQL_FIXTURES } from '../support/spark-answers.ts';

const { SPARK_HOME } = process.env;

test.skipIf(!SPARK_HOME)(
  'Apache Spark still gives the recorded answers (skipped unless SPARK_HOME is set)',
  { timeout: 600_000 },
  async () => {
    const folder = mkdtempSync(join(tmpdir(), 'kindling-spark-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const output = join(folder, 'answers.jsonl');
    // Nothing runs long enough to repay the optimising compiler.
    const args = ['--driver-java-options', '-XX:TieredStopAtLevel=1', `${SQL_FIXTURES}record.py`, output];
    await promisify(execFile)(join(SPARK_HOME, 'bin', 'spark-submit'), args, {
      cwd: folder,
      env: { ...process.env, SPARK_LOCAL_IP: '127.0.0.1' },
    });

    const [fresh, recorded] = [readAnswers(output), readAnswers()];
    expect([...fresh.keys()]).toEqual([...recorded.keys()]);
    for (const [query, { rows = [], ...rest }] of fresh) {
      expect(recorded.get(query)).toMatchObject(rest);
      expectSameRows(query, rows, recorded.get(query).rows ?? []);
    }
  },
);
