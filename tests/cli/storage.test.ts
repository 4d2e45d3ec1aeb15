import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { storageOn } from '../../src/io/tables/nodes/disk-storage.ts';
import { killDuring, runCell } from '../support/storage-processes.ts';
import { openStore, scratchNodes } from '../support/storage.ts';

const SAVE = "await spark.range(3).write.saveAsTable('t')";

test('tables go beside the notebook, and one that has gone cold is encoded before the process ends', async () => {
  const { folder } = scratchNodes();
  const source = `${SAVE}; await new Promise((wake) => setTimeout(wake, 150)); void await spark.storage.configure({ idleSeconds: 0.1 })`;
  expect(await runCell(folder, source).ended).toMatchObject({ code: 0 });
  expect(readdirSync(join(folder, 'kindling-data/nodes'))).toHaveLength(9);
  const { storage, read } = openStore({ folder: join(folder, 'kindling-data') });
  expect(await storage.status('t')).toMatchObject({ policy: 'RS-6-3', damaged: 0 });
  expect(await read('t')).toEqual([{ id: 0 }, { id: 1 }, { id: 2 }]);
});

test('--nodes names the folders', async () => {
  const nodes = scratchNodes();
  expect(await runCell(nodes.folder, SAVE, ['--nodes', 'a,b,c']).ended).toMatchObject({ code: 0 });
  const { read } = openStore(nodes, { oneThread: true, storage: storageOn([join(nodes.folder, 'b')]) });
  expect(await read('t')).toHaveLength(3);
});

test('kill -9 during an overwrite leaves the old table, no lock that holds and no leftovers', async () => {
  expect(await killDuring('overwrite', '.piece', 2)).toEqual({ wasLocked: true, version: 1 });
});
