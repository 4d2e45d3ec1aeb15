import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { open as openFile, type FileHandle } from 'node:fs/promises';
import { syncBuiltinESMExports } from 'node:module';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import type { Write } from '../../../src/io/documents/backend.ts';
import { EmbeddedStore } from '../../../src/io/documents/embedded/embedded-store.ts';
import { fileLog } from '../../../src/io/documents/file-log.ts';

function scratch() {
  const root = mkdtempSync(join(tmpdir(), 'kindling-test-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const records = () =>
    (readdirSync(root, { recursive: true }) as string[])
      .filter((name) => name.endsWith('.record'))
      .sort()
      .map((name) => join(root, name));
  return { root, records, open: () => new EmbeddedStore(fileLog(root)) };
}

const upTo = (length: number) => Array.from({ length }, (_, i) => i);

test('two writers lose no update, and each sees what the other drops', async () => {
  const { open } = scratch();
  const increment: Write = {
    kind: 'update',
    filter: { _id: 1 },
    update: { $inc: { n: 1 } },
    many: false,
    upsert: true,
  };
  const [a, b] = [open(), open()];
  await Promise.all([a, b].flatMap((store) => upTo(25).map(() => store.write('c', [increment], true))));
  expect(await open().find('c', {}, {})).toEqual([{ _id: 1, n: 50 }]);
  await a.drop('c');
  await b.write('c', [increment], true);
  expect(await open().find('c', {}, {})).toEqual([{ _id: 1, n: 1 }]);
});

test('the log stays in proportion to the data, and keeps order and deletions for a reader far behind', async () => {
  const { open, records } = scratch();
  const [writer, sleeper] = [open(), open()];
  await writer.put(
    'c',
    upTo(600).map((_id) => ({ _id, round: 0 })),
  );
  await sleeper.count('c', {});
  await writer.write('c', [{ kind: 'delete', filter: { _id: 599 }, many: false }], true);
  for (let round = 1; round <= 30; round++)
    await writer.put(
      'c',
      upTo(300).map((i) => ({ _id: i + 100, round })),
    );
  expect(records().length).toBeLessThan(10);
  await sleeper.put('c', [{ _id: 'late' }]);
  const expected = [...upTo(599).map((_id) => ({ _id, round: _id >= 100 && _id < 400 ? 30 : 0 })), { _id: 'late' }];
  expect(await sleeper.find('c', {}, {})).toEqual(expected);
  expect(await open().find('c', {}, {})).toEqual(expected);
});

test('a half-written record is ignored, and a damaged, missing or newer one is named', async () => {
  const { open, records } = scratch();
  for (const _id of upTo(3)) await open().put('../c', [{ _id }]);
  const middle = records()[1];
  const bytes = readFileSync(middle);
  writeFileSync(join(middle, '../draft'), bytes.subarray(0, 30));
  expect(await open().count('../c', {})).toBe(3);
  writeFileSync(middle, bytes.subarray(0, -1));
  await expect(open().count('../c', {})).rejects.toThrow(`${middle} is damaged`);
  writeFileSync(middle, 'kindling-documents 2\n');
  await expect(open().count('../c', {})).rejects.toThrow('a later release');
  rmSync(middle);
  await expect(open().put('../c', [{ _id: 9 }])).rejects.toThrow(`${middle} is missing`);
});

test.each([{ code: 'ENOSPC' }, { errno: -constants.errno.EDQUOT }])(
  'a full disk (%j) is named, loses nothing, takes the write once there is room, and allows a drop',
  async (cause) => {
    const { open, records } = scratch();
    const store = open();
    await store.put('c', [{ _id: 1 }]);
    const handle = await openFile(records()[0]);
    await handle.close();
    const failNextWrite = () =>
      vi.spyOn(Object.getPrototypeOf(handle) as FileHandle, 'writeFile').mockImplementationOnce(async function (
        this: FileHandle,
        content,
      ) {
        await this.write((content as Buffer).subarray(0, 30));
        throw Object.assign(new Error('write failed'), cause);
      });
    failNextWrite();
    await expect(store.put('c', [{ _id: 2 }])).rejects.toThrow('the disk or your quota on it is full');
    expect(readdirSync(join(records()[0], '..')).sort()).toEqual(['1.record', 'name.json']);
    for (const reader of [store, open()]) expect(await reader.find('c', {}, {})).toEqual([{ _id: 1 }]);
    await store.put('c', [{ _id: 2 }]);
    expect(await open().count('c', {})).toBe(2);
    failNextWrite();
    await store.drop('c');
    expect([await open().count('c', {}), await open().collections()]).toEqual([0, []]);
  },
);

// Permissions do not bind root, so the refusal is injected.
test.each(['EACCES', 'EROFS'])('a read-only folder (%s) is read, and a write to it is explained', async (code) => {
  const { open } = scratch();
  await open().put('c', [{ _id: 1 }]);
  const fs = process.getBuiltinModule('node:fs/promises');
  const original = fs.open;
  const spy = vi
    .spyOn(fs, 'open')
    .mockImplementation((path, flags) =>
      flags === 'r' ? original(path, flags) : Promise.reject(Object.assign(new Error('read-only'), { code })),
    );
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
  expect([await open().find('c', {}, {}), await open().collections()]).toEqual([[{ _id: 1 }], ['c']]);
  await expect(open().put('c', [{ _id: 2 }])).rejects.toThrow('is not allowed to write');
});

// If this fails, the encoding of values has changed under users' data: raise the format's version, and keep reading this one.
test('a record of format 1 still opens', async () => {
  const record = Buffer.from(
    'DQMNAQkGImdvbmUiDCAhDA4ACgHpAQ0FIQQsAQWQ7v7/BgAAAAAAAOA/BwAAAAAAAAAQDAMCAQ4BIhEGAAAAopQabUIVICEHEgkBYQkBaQ4CCWR4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4DA0BIA0DDQUgCQNfaWQJB251bWJlcnMJBHBhaXIJBG5vbmUNBiAJA19pZAkCYXQJBWJ5dGVzCQdwYXR0ZXJuCQZuZXN0ZWQMIAkEdGV4dLcAAAA=',
    'base64',
  );
  const store = new EmbeddedStore({
    ...fileLog(scratch().root),
    read: async () => ({ first: 1, last: 1, records: [Uint8Array.from(record)] }),
  });
  expect(await store.find('c', {}, {})).toEqual([
    { _id: 'é', numbers: [1, 300, -70_000, 0.5, 2n ** 60n], pair: [true, false], none: null },
    { _id: 2, at: new Date(1e12), bytes: Uint8Array.of(7), pattern: /a/i, nested: { text: 'x'.repeat(100) } },
  ]);
});
