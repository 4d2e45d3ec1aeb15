import { cpSync, existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { planOf } from '../../../src/api/session/plan-handle.ts';
import { defineOperator } from '../../../src/engine/core/driver/operator.ts';
import { withSuffix } from '../../../src/io/tables/catalog/file-names.ts';
import { openUnit } from '../../../src/io/tables/operators/open.ts';
import { saveUnit } from '../../../src/io/tables/operators/save.ts';
import { EVERY_TYPE, EVERY_TYPE_SCHEMA } from '../../fixtures/storage/every-type.ts';
import { cellRunner } from '../../support/cells.ts';
import { startNotebook } from '../../support/notebook.ts';
import { NINE, openStore, sampleRows, scratchNodes } from '../../support/storage.ts';

const ROWS = sampleRows(20);

test.each(['client', 'cluster', 'local'])(
  'every type reopens exactly in another process, saved in %s mode',
  async (mode) => {
    const nodes = scratchNodes();
    const original = EVERY_TYPE(openStore(nodes, { mode, executors: 1 }).spark);
    await original.write.saveAsTable('all');
    const reopened = openStore(nodes).spark.table('all');
    expect(await reopened.schema()).toEqual(await original.schema());
    expect(await reopened.rdd.glom().collect()).toEqual(await original.rdd.glom().collect());
  },
);

test('a store that the first release wrote opens, without three of its nodes too', async () => {
  const nodes = scratchNodes();
  cpSync('tests/fixtures/storage/format-1', nodes.folder, { recursive: true });
  const { spark, read, storage } = openStore(nodes);
  const expected = await EVERY_TYPE(spark).collect();
  expect(expected[0]).toMatchObject({ big: 9007199254740993n, tags: new Set(['a', 1]) });
  expect((await storage.tables()).map(({ name, policy }) => [name, policy])).toEqual([
    ['cold', 'RS-6-3'],
    ['hot', 'replicated'],
  ]);
  expect(await read('hot')).toEqual(expected);
  expect(await spark.table('hot').columns()).toEqual(EVERY_TYPE_SCHEMA);
  nodes.destroy([1, 5, 9]);
  expect(await read('cold')).toEqual(expected);
});

describe('saveAsTable', () => {
  test('replaces a table only when asked, and a DataFrame follows the new version', async () => {
    const { spark, save } = openStore(scratchNodes());
    const table = spark.table('Scores');
    await save('scores', ROWS);
    await expect(save('SCORES', [{ a: 1 }])).rejects.toThrow(/table "scores" already exists.*overwrite/);
    await save('scores', [{ a: 1 }], 'ignore');
    expect(await table.collect()).toEqual(ROWS);
    await table.filter('id < 2').write.saveAsTable('scores', { mode: 'overwrite' });
    await save('scores', [{ share: 0.25, text: 'last', id: 99 }], 'append');
    expect(await table.collect()).toEqual([...ROWS.slice(0, 2), { id: 99, text: 'last', share: 0.25 }]);
    await expect(save('scores', [{ id: 'x', text: 'y', share: 0.5 }], 'append')).rejects.toThrow(
      /\(id string, .*which has \(id bigint/,
    );
    expect(await spark.sql('SELECT max(scores.id) AS top FROM scores').collect()).toEqual([{ top: 99 }]);
  });

  test('appends rows whose types were inferred from less, and refuses what would not fit', async () => {
    const { save, read } = openStore(scratchNodes());
    const first = { id: 1, price: 1.5, note: 'a', tags: ['x'], place: { x: 0.5, city: 'Oslo' } };
    const second = { id: 2, price: 2, note: null, tags: [], place: { x: 3, city: null } };
    const third = { id: null, price: 2 ** 40, note: 'c', tags: null, place: null };
    const { note, ...withoutNote } = third;
    await save('t', [first]);
    await save('t', [second], 'append');
    await save('t', [{ NOTE: note, ...withoutNote }], 'append');
    for (const misfit of [
      { id: 1.5 },
      { price: 'x' },
      { tags: [[1]] },
      { place: { y: 0.5, city: 'Oslo' } },
      { more: 1 },
    ]) {
      await expect(save('t', [{ ...first, ...misfit }], 'append')).rejects.toThrow(/cannot be appended/);
    }
    expect(await read('t')).toEqual([first, second, third]);
  });

  test('keeps no rows, many partitions and slices of lists, and none of the text that was filtered out', async () => {
    const nodes = scratchNodes();
    const { spark, read, storage } = openStore(nodes);
    const source = spark.createDataFrame(
      sampleRows(400).map((row) => ({ ...row, list: [row.id, 1], text: row.text.repeat(50) })),
    );
    const cases = {
      none: source.filter('id < 0'),
      many: source.repartition(50),
      few: source.limit(230).filter('id = 229'),
    };
    for (const [name, frame] of Object.entries(cases)) {
      await frame.write.saveAsTable(name);
      await storage.encode(name);
      expect(await read(name)).toEqual(await frame.collect());
      expect(await spark.table(name).columns()).toEqual(['id', 'text', 'share', 'list']);
    }
    expect((await storage.status('few')).bytes).toBeLessThan(1500);
  });

  test('never uses a name as a path, and refuses what is no name', async () => {
    const nodes = scratchNodes();
    const { save, read, storage } = openStore(nodes);
    const names = [
      '../../escape',
      '/etc/x',
      '__proto__',
      'CON',
      'données 東京',
      withSuffix('😀'.repeat(100), '_restored'),
    ];
    for (const name of names) await save(name, [{ name }]);
    for (const name of names) expect(await read(name)).toEqual([{ name }]);
    expect(readdirSync(nodes.folder)).toEqual(['nodes']);
    expect(nodes.files().filter((path) => !/^([0-9a-f]{32}\.|kindling-v1-)/.test(basename(path)))).toEqual([]);
    for (const name of ['', ' ', 'a\nb', 'x'.repeat(201), 7]) await expect(save(name, ROWS)).rejects.toThrow(/must be/);
    await expect(storage.configure({ idleSecond: 5 })).rejects.toThrow(/Did you mean "idleSeconds"/);
  });

  test('refuses instances of a class, which another session would take for another class', async () => {
    const { spark, sc, storage } = openStore(scratchNodes());
    const saving = cellRunner({ spark, sc })(
      "class P { x = 1 }\nawait spark.createDataFrame([{ p: [new P()] }]).write.saveAsTable('t')",
    );
    await expect(saving).rejects.toThrow(/column "p" holds instances of a class/);
    expect(await storage.tables()).toEqual([]);
  });

  test('takes at most 3.05 times the data when hot and 1.55 times when cold, with no two pieces of a block on a node', async () => {
    const nodes = scratchNodes();
    const { spark, storage } = openStore(nodes);
    const dataBytes = 125_000 * 8;
    await spark.range(0, 125_000, 1, 200).selectExpr('sqrt(id + 0.1) AS x').write.saveAsTable('t');
    const holders = () => nodes.files('.piece').map(dirname);
    expect(nodes.bytes() / dataBytes).toBeLessThan(3.05);
    expect(new Set(holders()).size).toBe(3);
    await storage.encode('t');
    expect(nodes.bytes() / dataBytes).toBeLessThan(1.55);
    expect(holders()).toEqual(NINE.map(nodes.node));
    expect(await storage.status('t')).toMatchObject({
      policy: 'RS-6-3',
      rows: 125_000,
      storedBytes: nodes.bytes(),
      damaged: 0,
    });
  });
});

test('an unknown name suggests the nearest, a drop frees the space, and reading creates nothing', async () => {
  const nodes = scratchNodes();
  const { spark, save, storage, read } = openStore(nodes);
  await expect(read('ratings')).rejects.toThrow(/no view or saved table "ratings".*saveAsTable/);
  expect([await storage.tables(), await storage.repair(), await storage.drop('x', { ifExists: true })]).toEqual([
    [],
    { repaired: 0, damaged: 0 },
    false,
  ]);
  expect(existsSync(join(nodes.folder, 'nodes'))).toBe(false);
  await save('ratings', ROWS);
  for (const action of [
    () => spark.sql('SELECT * FROM rating').count(),
    () => storage.status('rating'),
    () => storage.drop('rating'),
  ]) {
    await expect(action()).rejects.toThrow('Did you mean "ratings"?');
  }
  expect(await storage.drop('ratings')).toBe(true);
  expect(nodes.bytes()).toBe(0);
  await expect(read('ratings')).rejects.toThrow(/no view or saved table/);
});

test('what was read stays kept when the table is encoded', async () => {
  const { spark, save, storage } = openStore(scratchNodes());
  await save('t', ROWS);
  await spark.table('t').collect();
  await storage.encode('t');
  await spark.table('t').collect();
  const reads = (await spark.jobs())
    .flatMap(({ stages }) => stages)
    .filter(({ name }) => name === 'Read the table "t"');
  expect(reads.map(({ tasks }) => tasks.length)).toEqual([1, 0]);
});

test('an unused table is encoded in the background, and goes back to replicas when it is read again and again', async () => {
  const { save, storage, manager, read } = openStore(scratchNodes());
  const policy = async () => (await storage.tables())[0].policy;
  await save('t', ROWS);
  await manager.services.storage.finishMaintenance();
  expect(await policy()).toBe('replicated');
  expect(await storage.configure({ idleSeconds: Infinity })).toEqual({ idleSeconds: Infinity, hotReads: 3 });
  manager.services.storage.startMaintenance();
  await storage.configure({ idleSeconds: 0.2 });
  await expect.poll(policy, { timeout: 30_000 }).toBe('RS-6-3');

  manager.services.storage.stop();
  await storage.configure({ idleSeconds: 3600 });
  const policies = [];
  vi.useFakeTimers({ toFake: ['Date'] });
  try {
    for (const minutes of [2, 0, 0, 2, 2]) {
      vi.setSystemTime(Date.now() + minutes * 60_000);
      expect(await read('t')).toEqual(ROWS);
      await manager.services.storage.finishMaintenance();
      policies.push(await policy());
    }
  } finally {
    vi.useRealTimers();
  }
  expect(policies).toEqual(['RS-6-3', 'RS-6-3', 'RS-6-3', 'RS-6-3', 'replicated']);
});

test('several tables and a description are saved and opened as one', async () => {
  const { spark, session, save } = openStore(scratchNodes());
  const saveModel = defineOperator('test.saveModel', (job, [users, items]) =>
    saveUnit(job, { name: 'm', kind: 'model', mode: 'error' }, async () => ({
      description: { rank: 2 },
      tables: { users: await job.lower(users), items: await job.lower(items) },
    })),
  );
  const openModel = defineOperator('test.openModel', (job) => openUnit(job, 'm', 'model'));
  await session.run(saveModel([planOf(spark.range(5)), planOf(spark.createDataFrame(ROWS))], undefined));
  const { description, tables } = await session.run(openModel([], undefined));
  const rowCount = ({ partitions }) => partitions.reduce((total, { rows }) => total + rows, 0);
  expect([description, rowCount(tables.users), rowCount(tables.items)]).toEqual([{ rank: 2 }, 5, 20]);
  await expect(spark.table('m').count()).rejects.toThrow('"m" is a saved model, not a table.');
  await expect(save('m', ROWS, 'overwrite')).rejects.toThrow(/belongs to the model "m"/);
});

test('a cell that read a table goes stale when another overwrites it, and not when it is encoded', async () => {
  const notebook = startNotebook({ executors: 1 });
  onTestFinished(() => notebook.stop());
  // The table is from an earlier notebook. If a cell above wrote it, a run from the top would show the same rows again.
  await notebook.run("await spark.range(3).write.saveAsTable('t')");
  const [reader] = await notebook.run({ sql: 'SELECT * FROM T' });
  await notebook.append("await spark.storage.encode('t')");
  expect(notebook.result(reader.id)).toMatchObject({ status: 'done', stale: false });
  await notebook.append("await spark.range(4).write.mode('overwrite').saveAsTable('t')");
  expect(notebook.result(reader.id).stale).toBe(true);
});
