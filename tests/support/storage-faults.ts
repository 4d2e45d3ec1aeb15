import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { expect } from 'vitest';
import { failingDisk } from './failing-disk.ts';
import { choices, flipBit, NINE, openStore, sampleRows, scratchNodes } from './storage.ts';

const [OLD, NEW] = [sampleRows(50, 'old'), sampleRows(70, 'new')];

async function saveEncoded({ save, storage }) {
  await save('t', OLD);
  await storage.encode('t');
}

/** Each has the rows before and after, with undefined for no table. */
export const OPERATIONS = {
  'the first save': { before: undefined, after: NEW, prepare: () => {}, run: ({ save }) => save('t', NEW) },
  'an overwrite': { before: OLD, after: NEW, prepare: saveEncoded, run: ({ save }) => save('t', NEW, 'overwrite') },
  'an append': {
    before: OLD,
    after: [...OLD, ...NEW],
    prepare: saveEncoded,
    run: ({ save }) => save('t', NEW, 'append'),
  },
  'an encode': {
    before: OLD,
    after: OLD,
    prepare: ({ save }) => save('t', OLD),
    run: ({ storage }) => storage.encode('t'),
  },
  'a return to replicas': {
    before: OLD,
    after: OLD,
    prepare: saveEncoded,
    run: ({ storage }) => storage.replicate('t'),
  },
  'a drop': { before: OLD, after: undefined, prepare: saveEncoded, run: ({ storage }) => storage.drop('t') },
  'a repair': {
    before: OLD,
    after: OLD,
    prepare: async (store, nodes) => {
      await saveEncoded(store);
      flipBit(nodes.filesOn(1, '.piece')[0]);
      flipBit(nodes.filesOn(2, '.entry')[0]);
      nodes.destroy([4, 8]);
    },
    run: ({ storage }) => storage.repair(),
  },
};

/** Fails the operation at every `stride`th write in turn, and gives the number of failures that it met. */
export async function failAtEachWrite(operation: keyof typeof OPERATIONS, kind: 'once' | 'ever after', stride: number) {
  const { before, after, prepare, run } = OPERATIONS[operation];
  const [template, nodes, disk] = [scratchNodes(), scratchNodes(), failingDisk()];
  await prepare(openStore(template), template);
  const store = openStore(nodes);
  const rowsNow = () =>
    store.read('t').catch((error) => {
      if (!/There is no view or saved table "t"/.test(error.message)) throw error;
    });

  for (let position = 0; ; position += stride) {
    rmSync(join(nodes.folder, 'nodes'), { recursive: true, force: true });
    cpSync(template.folder, nodes.folder, { recursive: true });
    disk.failAt(position, kind);
    const succeeded = await run(store).then(
      () => true,
      () => false,
    );
    const hasFailed = disk.recover();
    const where = `${operation}, failing ${kind} at write ${position}`;
    const rows = await rowsNow();
    // After a crash either is right. Otherwise the outcome is the one that was reported.
    const allowed = succeeded ? [after] : kind === 'once' ? [before] : [before, after];
    expect(
      allowed.some((version) => isDeepStrictEqual(version, rows)),
      where,
    ).toBe(true);
    expect(succeeded || hasFailed, where).toBe(true);

    await store.storage.repair();
    expect(await rowsNow(), where).toEqual(rows);
    const status = rows ? await store.storage.status('t') : { damaged: 0, storedBytes: 0 };
    expect({ damaged: status.damaged, storedBytes: status.storedBytes }, where).toEqual({
      damaged: 0,
      storedBytes: nodes.bytes(),
    });
    if (!hasFailed) return position / stride;
  }
}

/** Reads an encoded table of `rowCount` rows without each choice of up to three nodes, and then without each of four. */
export async function loseEachChoiceOfNodes(rowCount: number, stride: number) {
  const nodes = scratchNodes();
  const { save, storage, read } = openStore(nodes);
  const rows = sampleRows(rowCount);
  await save('t', rows);
  await storage.encode('t');
  const patterns = [0, 1, 2, 3, 4].flatMap((count) => choices(NINE, count)).filter((_, i) => i % stride === 0);
  for (const lost of patterns) {
    nodes.unplug(lost);
    const outcome = await read('t').catch((error) => error.message);
    nodes.plugIn(lost);
    if (lost.length <= 3) expect(outcome, `without ${lost.join()}`).toEqual(rows);
    else
      for (const node of lost)
        expect(outcome).toMatch(new RegExp(`table "t" cannot be read.* on node-${node} is missing`));
  }
  return patterns.length;
}
