import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { isSparkMember } from '../../src/api/guard/explain-name.ts';
import { SPARK_GLOBALS, SPARK_MEMBERS } from '../../src/api/guard/spark-names.ts';
import { explainThrown } from '../../src/notebook/kernel/explain-error.ts';
import { present } from '../../src/notebook/kernel/present.ts';
import { cellsWithObjects, codeFor } from '../support/api-objects.ts';
import { cellRunner } from '../support/cells.ts';
import { sparkPython } from '../support/real-spark.ts';
import { useSpark } from '../support/spark.ts';

const { SPARK_HOME } = process.env;
const SCRIPTS = join(import.meta.dirname, 'spark-names');
const run = await cellsWithObjects(useSpark());

/** Spark's public names, by the heading of their class's counterpart in the API reference, or under `global`. */
async function sparkNames(home: string): Promise<Map<string, Set<string>>> {
  const scala = ['-cp', join(home, 'jars', '*'), 'scala.tools.nsc.MainGenericRunner', '-usejavacp', '-nc'];
  const outputs = await Promise.all([
    promisify(execFile)(sparkPython(home), [join(SCRIPTS, 'names.py')]),
    promisify(execFile)('java', [...scala, join(SCRIPTS, 'names.scala')]),
  ]);
  const byOwner = new Map<string, Set<string>>();
  for (const line of outputs.flatMap(({ stdout }) => stdout.trim().split('\n'))) {
    const [owner, ...names] = line.split(' ');
    const heading = owner.replace('_', ' ');
    byOwner.set(heading, new Set([...(byOwner.get(heading) ?? []), ...names]));
  }
  return byOwner;
}

/** What a cell that reads the name is told, or `present`. */
function outcomeOf(runCell: typeof run, code: string): Promise<string> {
  return runCell(`(${code}) === undefined`).then(
    (isUndefined) => (isUndefined ? 'undefined' : 'present'),
    (thrown: unknown) => explainThrown(thrown, { visible: [], definedBelow: [] }).message,
  );
}

test.skipIf(!SPARK_HOME)(
  'each public name of PySpark, Scala and GraphX is present or explained (skipped unless SPARK_HOME is set)',
  { timeout: 300_000 },
  async () => {
    const explained =
      /^present$|Kindling lacks Spark's|is spelled \w+ in|Write it like this|write F\.|ready in every|spark\.tune/;
    // `typeof` is JavaScript's own word, and a bare `e` is taken for a forgotten parameter.
    const notGlobals = ['typeof', 'e'];
    const unexplained: string[] = [];
    let count = 0;
    for (const [heading, names] of await sparkNames(SPARK_HOME!)) {
      const runCell = heading === 'global' ? run : cellRunner({ owner: await run(codeFor(heading)) });
      for (const name of names) {
        if (heading === 'global' && notGlobals.includes(name)) continue;
        const outcome = await outcomeOf(runCell, heading === 'global' ? name : `owner.${name}`);
        if (!explained.test(outcome)) unexplained.push(`${heading}.${name}: ${outcome}`);
        count++;
      }
    }
    expect(unexplained).toEqual([]);
    expect(count).toBeGreaterThan(1500);
  },
);

test('no function that F has is listed as missing', async () => {
  const names = (await run('Object.keys(F)')) as string[];
  expect(names).toContain('schema_of_json');
  expect(names.filter((name) => isSparkMember('F', name))).toEqual([]);
});

describe('the code that a message gives', () => {
  const tables = [...Object.values(SPARK_MEMBERS), SPARK_GLOBALS];
  test.each([...new Set(tables.flatMap((names) => Object.values(names?.write ?? {})))])('runs: %s', async (code) => {
    await run("await spark.storage.drop('name', { ifExists: true })");
    expect(await present(await run(code))).not.toMatchObject({ kind: 'error' });
  });
});
