import { cpSync, mkdirSync, readdirSync, renameSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { storageOn } from '../../../src/io/tables/nodes/disk-storage.ts';
import { damageTable } from '../../../src/io/tables/operators/maintenance.ts';
import { failingDisk } from '../../support/failing-disk.ts';
import { failAtEachWrite, loseEachChoiceOfNodes } from '../../support/storage-faults.ts';
import { flipBit, NINE, openStore, sampleRows, scratchNodes } from '../../support/storage.ts';

const [ROWS, OTHER_ROWS] = [sampleRows(100), sampleRows(30, 'other')];

async function withTable({ encoded }: { encoded: boolean }) {
  const nodes = scratchNodes();
  const store = openStore(nodes);
  await store.save('t', ROWS);
  if (encoded) await store.storage.encode('t');
  return { nodes, ...store };
}

// tests/reference/storage.test.ts tries every choice and every write.
test('reads go around up to three lost nodes, and name the pieces when four are lost', async () => {
  expect(await loseEachChoiceOfNodes(101, 9)).toBe(29);
});

test.each(['an overwrite', 'an encode'])('a crash during %s loses nothing', async (operation) => {
  expect(await failAtEachWrite(operation, 'ever after', 7)).toBeGreaterThan(4);
});

describe('damage', () => {
  test('is never returned, and repair restores the full redundancy', async () => {
    const { nodes, storage, read } = await withTable({ encoded: true });
    flipBit(nodes.filesOn(1, '.piece')[0]);
    truncateSync(nodes.filesOn(2, '.piece')[0], 5);
    nodes.destroy([3]);
    for (const node of [1, 2, 4, 5, 6, 7, 8]) flipBit(nodes.filesOn(node, '.entry')[0]);
    expect(await read('t')).toEqual(ROWS);
    expect(await storage.status('t')).toMatchObject({ policy: 'RS-6-3', damaged: 3 });

    expect(await storage.repair()).toEqual({ repaired: 3, damaged: 0 });
    expect(NINE.map((node) => nodes.filesOn(node, '.piece').length)).toEqual(NINE.map(() => 1));
    nodes.destroy([7, 8, 9]);
    expect(await read('t')).toEqual(ROWS);

    flipBit(nodes.filesOn(4, '.piece')[0]);
    await expect(read('t')).rejects.toThrow(
      /table "t" cannot be read: its block 1 needs 6 of its 9 .*on node-4 is damaged/,
    );
  });

  test('includes a piece that was moved in with another, which repair moves out again', async () => {
    const { nodes, storage, read } = await withTable({ encoded: true });
    const [shard] = nodes.filesOn(1, '.piece');
    renameSync(shard, join(nodes.node(2), basename(shard)));
    expect(await storage.status('t')).toMatchObject({ damaged: 1 });
    expect(await storage.repair()).toEqual({ repaired: 1, damaged: 0 });
    expect(NINE.map((node) => nodes.filesOn(node, '.piece').length)).toEqual(NINE.map(() => 1));
    nodes.destroy([2, 3, 4]);
    expect(await read('t')).toEqual(ROWS);
  });

  test('beyond repair in one table does not keep the others from being repaired', async () => {
    const { nodes, storage, save } = await withTable({ encoded: false });
    const doomed = nodes.files('.piece');
    await save('u', ROWS);
    flipBit(nodes.files('.piece').find((path) => !doomed.includes(path))!);
    doomed.forEach(flipBit);
    await expect(storage.repair()).rejects.toThrow(/table "t" cannot be read.*replica 3 on node-\d is damaged/);
    await expect(storage.encode('t')).rejects.toThrow(/table "t" cannot be read/);
    expect(await storage.status('u')).toMatchObject({ damaged: 0 });
    expect(nodes.files('.piece')).toEqual(expect.arrayContaining(doomed));
  });

  test('to every copy of an entry brings back no older table, and removes no piece', async () => {
    const { nodes, storage, save, read } = await withTable({ encoded: false });
    nodes.unplug([1]);
    await save('t', OTHER_ROWS, 'overwrite');
    nodes.files('.entry').forEach(flipBit);
    nodes.plugIn([1]);
    const shards = nodes.files('.piece');
    await storage.repair();
    await expect(read('t')).rejects.toThrow(/Every reachable copy of the catalogue entry of "t" is damaged/);
    expect(nodes.files('.piece')).toEqual(shards);
    await save('t', ROWS, 'overwrite');
    expect(await read('t')).toEqual(ROWS);
  });

  test('on purpose stops short of what could not be undone', async () => {
    const { nodes, manager, read } = await withTable({ encoded: true });
    const damage = (node) =>
      manager.services.storage.cluster.runAction(
        damageTable([], { name: 't', file: basename(nodes.filesOn(node, '.piece')[0]) }),
      );
    await (await manager.services.storage.store()).setOffline('node-9', true);
    await damage(1);
    await damage(2);
    await expect(damage(3)).rejects.toThrow(/left alone/);
    expect(await read('t')).toEqual(ROWS);
  });
});

describe('a node that was away', () => {
  test('brings back neither a dropped table nor an overwritten one', async () => {
    const { nodes, storage, save, read } = await withTable({ encoded: false });
    await save('dropped', ROWS);
    nodes.unplug([1, 2, 3, 4]);
    await save('t', OTHER_ROWS, 'overwrite');
    await storage.drop('dropped');
    nodes.plugIn([1, 2, 3, 4]);
    expect(await read('t')).toEqual(OTHER_ROWS);
    nodes.unplug([5, 6, 7, 8]);
    expect((await storage.tables()).map(({ name, rows }) => [name, rows])).toEqual([['t', 30]]);
    nodes.unplug([9]);
    await expect(read('dropped')).rejects.toThrow(/"dropped" cannot be read: only 4 of the 9 storage nodes/);
    await expect(save('u', ROWS)).rejects.toThrow(/only 4 of the 9/);
    await expect(storage.repair()).rejects.toThrow(/acceptLoss/);
    nodes.plugIn([5, 6, 7, 8, 9]);
    await storage.repair();
    expect(nodes.bytes()).toBe((await storage.status('t')).storedBytes);
  });

  test('cannot revive a commit that only it saw, after its pieces were cleared', async () => {
    const { nodes, storage, save, read } = await withTable({ encoded: false });
    const crashed = scratchNodes();
    cpSync(nodes.folder, crashed.folder, { recursive: true });
    await save('t', OTHER_ROWS, 'overwrite');
    for (const path of [...nodes.files('.piece'), ...nodes.filesOn(1, '.entry')]) {
      cpSync(path, path.replace(nodes.folder, crashed.folder));
    }
    rmSync(join(nodes.folder, 'nodes'), { recursive: true });
    cpSync(crashed.folder, nodes.folder, { recursive: true });

    nodes.unplug([1]);
    await openStore(nodes).save('other', ROWS);
    nodes.plugIn([1]);
    expect(await read('t')).toEqual(ROWS);
    await storage.repair();
    expect(nodes.files('.piece')).toHaveLength(6);
  });

  test('keeps its pieces through an encode and a repair that have no better place for them', async () => {
    const { nodes, storage, manager } = await withTable({ encoded: true });
    const store = await manager.services.storage.store();
    const shards = nodes.files('.piece');
    await store.setOffline('node-2', true);
    await storage.encode('t');
    expect(await storage.repair()).toEqual({ repaired: 0, damaged: 1 });
    await store.setOffline('node-2', false);
    expect(await storage.status('t')).toMatchObject({ policy: 'RS-6-3', damaged: 0 });
    expect(nodes.files('.piece')).toEqual(shards);
  });

  test('is not written to while only its mount point is there, and may come back under another path', async () => {
    const nodes = scratchNodes();
    const folders = ['a', 'b', 'c', 'd', 'e'].map((name) => join(nodes.folder, name));
    const { save, storage } = openStore(nodes, { oneThread: true, storage: storageOn(folders) });
    await save('t', ROWS);
    await storage.encode('t');
    expect(await storage.status('t')).toMatchObject({ policy: 'RS-3-2' });
    const moved = join(nodes.folder, 'moved');
    cpSync(folders[0], moved, { recursive: true });
    rmSync(folders[0], { recursive: true });
    mkdirSync(folders[0]);
    await save('u', ROWS);
    await expect(storage.encode('u')).rejects.toThrow(/takes 5 storage nodes, and 4 are online/);
    expect(readdirSync(folders[0])).toEqual([]);

    const later = openStore(nodes, { oneThread: true, storage: storageOn([...folders.slice(1).reverse(), moved]) });
    expect(await later.storage.status('t')).toMatchObject({ damaged: 0 });
  });
});

test('a store that has lost most of its nodes is used again only when told to', async () => {
  const { nodes, storage, save, read } = await withTable({ encoded: true });
  nodes.destroy([1, 2, 3, 4, 5, 6]);
  await expect(read('t')).rejects.toThrow(/table "t" cannot be read: only 3 of the 9/);
  await expect(storage.repair({ acceptLoss: true })).rejects.toThrow(/table "t" cannot be read: its block 1/);
  await save('t', OTHER_ROWS, 'overwrite');
  expect(await read('t')).toEqual(OTHER_ROWS);
});

test('three nodes survive the loss of two, and grow to nine', async () => {
  const nodes = scratchNodes();
  for (const node of [1, 2, 3]) mkdirSync(nodes.node(node), { recursive: true });
  const { save, storage, read } = openStore(nodes);
  await save('t', ROWS);
  nodes.destroy([1, 3]);
  expect(await read('t')).toEqual(ROWS);
  for (const node of NINE) mkdirSync(nodes.node(node), { recursive: true });
  expect(await storage.repair()).toEqual({ repaired: 2, damaged: 0 });
  await storage.encode('t');
  expect(await storage.status('t')).toMatchObject({ policy: 'RS-6-3', damaged: 0 });
});

test('a full disk is named, and the old table stays', async () => {
  const { save, read } = await withTable({ encoded: false });
  const disk = failingDisk();
  disk.failAt(0, 'ever after');
  await expect(save('t', OTHER_ROWS, 'overwrite')).rejects.toThrow(
    /table "t" could not be written, because the disk is full/,
  );
  expect(await read('t')).toEqual(ROWS);
});

test('nodes of two stores, one folder named twice and a newer format are refused', async () => {
  const [first, second] = [await withTable({ encoded: false }), await withTable({ encoded: false })];
  const on = (folders) => openStore(first.nodes, { oneThread: true, storage: storageOn(folders) });
  await expect(on([first.nodes.node(1), second.nodes.node(2)]).read('t')).rejects.toThrow(/different stores/);
  await expect(on([first.nodes.node(1), `${first.nodes.node(1)}/`]).read('t')).rejects.toThrow(/are one folder/);
  writeFileSync(join(first.nodes.node(4), 'kindling-v3-anything'), '');
  await expect(first.read('t')).rejects.toThrow(/newer Kindling, in format 3/);
  await expect(first.save('u', ROWS)).rejects.toThrow(/newer Kindling, in format 3/);
});
