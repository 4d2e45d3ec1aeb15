import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { nodeWheels } from '../../../src/io/packages/node-wheels.ts';
import { PackageLoader } from '../../../src/io/packages/package-loader.ts';
import { useNotebook } from '../../support/notebook.ts';
import { WORKERS_FOLDER } from '../../support/spark.ts';
import { fileOf, serveWheels } from '../../support/wheels.ts';

const site = await serveWheels();
const folder = mkdtempSync(join(tmpdir(), 'kindling-wheels-'));
afterAll(() => {
  site.close();
  rmSync(folder, { recursive: true });
});

const loaderThat = (mayDownload: boolean) =>
  new PackageLoader({
    ...nodeWheels(WORKERS_FOLDER, { folder, mayDownload }),
    readLockFile: async () => site.lock as never,
  });

// The notebook may not download, so it has only what these have put in the folder.
for (const name of ['abacus', 'optional', 'easel', 'intask', 'tzdata']) await loaderThat(true).load(name);
const loader = loaderThat(false);
const notebook = useNotebook({ host: { packages: async () => loader } });
const run = async (python: string) => (await notebook.append({ python })).text;

test('an import brings the dependencies and links native code, but loads nothing that is only probed for', async () => {
  expect(
    await run(`def first_use():
    import abacus
    return abacus
abacus = first_use()
import importlib.metadata, importlib.resources
table = importlib.resources.read_text("abacus", "table.txt")
abacus.ANSWER, abacus.Sum(2).value, abacus.optional, table == "0123456789" * 250_000, importlib.metadata.version("abacus")`),
  ).toBe("(42, 20, None, True, '1.0')");
  expect(await run('import optional\noptional.NAME, abacus.plot()')).toBe("('optional', 'easel')");
});

test('a folder beside the notebook does not hide a package of its name, and is a module if there is none', async () => {
  for (const name of ['intask', 'chapter']) mkdirSync(join(notebook.folder, name));
  notebook.addFile('chapter/one.py', 'NAME = "one"');
  expect(await run('import intask, chapter.one\nintask.NAME, chapter.one.NAME')).toBe("('intask', 'one')");
});

test('zoneinfo gets its zones', async () => {
  const code = 'import datetime, zoneinfo\ndatetime.datetime(2020, 1, 1, tzinfo=zoneinfo.ZoneInfo("Five")).isoformat()';
  expect(await run(code)).toBe("'2020-01-01T00:00:00+05:00'");
  // Not the computer's, which no task could see.
  expect(await run('zoneinfo.ZoneInfo("Europe/Paris")')).toMatch(/^ZoneInfoNotFoundError/);
});

test('a module that cannot be had says why, and can be tried for', async () => {
  expect(await run('import remote')).toMatch(
    /^ModuleNotFoundError: No module named 'remote'\. It has not been downloaded.*"kindling packages remote"/,
  );
  expect(await run('import nowhere.at_all')).toMatch(/^ModuleNotFoundError: No module named 'nowhere'\. It is not/);
  expect(
    await run(`import importlib.util
try:
    import remote
except ImportError as error:
    print(error.name, importlib.util.find_spec("remote"), importlib.util.find_spec("nowhere"))`),
  ).toBe('remote None None');
  expect(site.requests).not.toContain(fileOf('remote'));
});

test('a wheel with another hash is neither used nor kept, whether it was downloaded or put there', async () => {
  await expect(loaderThat(true).load('forged')).rejects.toThrow(
    "does not have the hash that Pyodide's lock file lists",
  );
  expect(readdirSync(folder)).not.toContain(fileOf('forged'));
  writeFileSync(join(folder, fileOf('forged')), site.wheels.get(fileOf('remote'))!);
  expect(await run('import forged')).toContain(`The copy of ${fileOf('forged')} that is here is damaged`);
});

test('what is kept is not downloaded again', async () => {
  await loaderThat(true).load('abacus');
  expect(site.requests.filter((name) => name === fileOf('abacus'))).toHaveLength(1);
});

test('tasks load what they import, and what they unpickle', async () => {
  expect(await run('import abacus\nsums = [abacus.Sum(n) for n in range(4)]')).toBe('');
  expect(await run('sc.parallelize(sums, 4).map(lambda each: each.value).collect()')).toBe('[0, 10, 20, 30]');
  const code = `def names(_):
    import intask
    try:
        import remote
    except ModuleNotFoundError as error:
        return intask.NAME, "has not been downloaded" in str(error)
set(sc.range(0, 4, 1, 4).map(names).collect())`;
  expect(await run(code)).toBe("{('intask', True)}");
  const udf = `from pyspark.sql.functions import udf
spark.range(1).select(udf(lambda _: __import__("easel").NAME)("id")).first()[0]`;
  expect(await run(udf)).toBe("'easel'");
});
