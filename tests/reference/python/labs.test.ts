import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, expect, test } from 'vitest';
import { startCli } from '../../support/cli.ts';
import { labFiles, labOutput, LABS, labSource } from '../../support/labs.ts';
import { sparkPython } from '../../support/real-spark.ts';

const { SPARK_HOME } = process.env;

const root = mkdtempSync(join(tmpdir(), 'kindling-labs-'));
afterAll(() => rmSync(root, { recursive: true }));

function folderWithLabs() {
  const folder = mkdtempSync(join(root, 'course-'));
  for (const [name, text] of Object.entries(labFiles())) writeFileSync(join(folder, name), text);
  for (const lab of LABS) writeFileSync(join(folder, `${lab}.py`), labSource(lab));
  return folder;
}

test.each(LABS)('the lab %s prints what it prints in PySpark', async (lab) => {
  const { code, stdout, stderr } = await startCli(folderWithLabs(), ['run', `${lab}.py`, '--executors', '2']).result();
  expect(code, stderr).toBe(0);
  expect(stdout).toBe(labOutput(lab));
});

test.skipIf(!SPARK_HOME)(
  'the PySpark in SPARK_HOME prints what is recorded for each lab',
  { timeout: 900_000 },
  async () => {
    const [cwd, python] = [folderWithLabs(), sparkPython(SPARK_HOME!)];
    const settings = '--conf spark.ui.enabled=false --driver-java-options -XX:TieredStopAtLevel=1 pyspark-shell';
    const env = { TZ: 'UTC', PYTHONHASHSEED: '0', SPARK_LOCAL_IP: '127.0.0.1', PYSPARK_SUBMIT_ARGS: settings };
    await promisify(execFile)(python, [fileURLToPath(new URL('run_labs.py', import.meta.url)), ...LABS], {
      cwd,
      env: { ...process.env, ...env, PYSPARK_PYTHON: python },
    });
    expect(LABS).toHaveLength(6);
    for (const lab of LABS) expect(readFileSync(join(cwd, `${lab}.txt`), 'utf8'), lab).toBe(labOutput(lab));
  },
);
