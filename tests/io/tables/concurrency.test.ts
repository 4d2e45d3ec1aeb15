import { setTimeout } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openStore, sampleRows, scratchNodes } from '../../support/storage.ts';

const fs = process.getBuiltinModule('node:fs/promises');
const ROWS = sampleRows(40);

/** Runs `interruption` when this thread is about to read its first shard. */
function beforeFirstShard(interruption: () => Promise<unknown>) {
  const { open } = fs;
  let ended: Promise<unknown> | undefined;
  const spy = vi.spyOn(fs, 'open').mockImplementation(async (path, ...rest) => {
    if (String(path).endsWith('.piece')) {
      spy.mockRestore();
      await (ended ??= interruption());
    }
    return open(path, ...rest);
  });
  onTestFinished(() => spy.mockRestore());
}

test('of writers that race to found a store and create one table, one wins, and no append is lost', async () => {
  const nodes = scratchNodes();
  const writers = [1, 2, 3].map(() => openStore(nodes));
  const created = await Promise.allSettled(writers.map(({ save }) => save('t', [{ id: 0 }])));
  expect(created.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected', 'rejected']);
  await Promise.all(
    writers.flatMap(({ save, storage }, i) => [
      save('t', [{ id: i + 1 }], 'append'),
      storage.encode('t'),
      storage.repair(),
    ]),
  );
  expect((await writers[0].read('t')).map(({ id }) => id).sort((a, b) => a - b)).toEqual([0, 1, 2, 3]);
  expect(await writers[1].storage.status('t')).toMatchObject({ damaged: 0, storedBytes: nodes.bytes() });
});

test('neither a reader nor a sweep waits for a writer, or touches its pieces', async () => {
  const nodes = scratchNodes();
  const [reader, writer] = [openStore(nodes), openStore(nodes)];
  await writer.save('t', ROWS);
  let rowsMeanwhile;
  beforeFirstShard(async () => {
    rowsMeanwhile = await reader.read('t');
    await reader.manager.services.storage.finishMaintenance();
  });
  await writer.save('t', sampleRows(3), 'overwrite');
  expect([rowsMeanwhile, await reader.read('t')]).toEqual([ROWS, sampleRows(3)]);
  expect(await reader.storage.status('t')).toMatchObject({ damaged: 0 });
});

test('a reader follows an encode that removes its replicas, and is told of an overwrite', async () => {
  const nodes = scratchNodes();
  const [reader, writer] = [openStore(nodes), openStore(nodes)];
  await writer.save('t', ROWS);
  beforeFirstShard(() => writer.storage.encode('t'));
  expect(await reader.read('t')).toEqual(ROWS);
  expect(await reader.storage.status('t')).toMatchObject({ policy: 'RS-6-3' });
  beforeFirstShard(() => writer.save('t', sampleRows(3), 'overwrite'));
  await expect(reader.read('t')).rejects.toThrow(/table "t" was changed or dropped while it was being read/);
});

test('a save survives the death of its executors, and one that is cut off by a new driver leaves the old table', async () => {
  const nodes = scratchNodes();
  const { spark, storage, save, read } = openStore(nodes, { executors: 2, mode: 'cluster' });
  await save('t', ROWS);
  const big = spark.range(0, 1_000_000, 1, 12).selectExpr('id * 1.5 AS x').cache();
  /** The executors rest for fifty times as long as each partition took to write, so the save cannot outrun the fault. */
  async function saveWithFault(name: string, fault: () => Promise<unknown>) {
    await big.count();
    await spark.configure({ slowdown: [50, 50] });
    const before = nodes.files('.piece').length;
    const saving = Promise.allSettled([big.write.saveAsTable(name, { mode: 'overwrite' })]);
    while (nodes.files('.piece').length === before) await setTimeout(1);
    await fault();
    await spark.configure({ slowdown: [] });
    return (await saving)[0];
  }
  const ids = (await spark.cluster.executors()).map(({ id }) => id);

  const survived = await saveWithFault('big', () => Promise.all(ids.map((id) => spark.cluster.kill(id))));
  expect(survived.status).toBe('fulfilled');
  const tasks = (await spark.jobs()).at(-1)!.stages.flatMap((stage) => stage.tasks);
  expect(tasks.some(({ attempt }) => attempt > 1)).toBe(true);
  expect(await spark.sql('SELECT sum(x) AS total FROM big').collect()).toEqual([{ total: 1.5 * 500_000 * 999_999 }]);
  await storage.drop('big');

  const stopped = await saveWithFault('t', () => spark.stop());
  expect(stopped.status).toBe('rejected');
  expect(await read('t')).toEqual(ROWS);
  expect((await storage.status('t')).storedBytes).toBe(nodes.bytes());
});
