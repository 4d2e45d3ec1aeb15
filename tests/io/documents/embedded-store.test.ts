import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { Document, Write } from '../../../src/io/documents/backend.ts';
import { ACCEPTED_OPERATORS } from './accepted-operators.ts';
import { memoryStore } from './memory-store.ts';

async function storeOf(documents: Document[]) {
  const store = memoryStore();
  await store.put('c', documents);
  return store;
}

const update = (changes: Document): Write[] => [{ kind: 'update', filter: {}, update: changes, many: false }];

test('the manual lists exactly the operators that are accepted', () => {
  const manual = readFileSync('docs/documents.md', 'utf8');
  for (const [role, names] of Object.entries(ACCEPTED_OPERATORS)) {
    const rows = manual.split('\n').filter((line) => line.startsWith(`| ${role}`));
    expect(new Set(rows.join().match(/\$\w+/g)), role).toEqual(new Set(names));
  }
});

test('what only a server can do is refused by name, even with no documents', async () => {
  const store = await storeOf([]);
  await expect(store.count('c', { $text: { $search: 'a' } })).rejects.toThrow(
    'does not support the query operator "$text"',
  );
  await expect(store.aggregate('c', [{ $densify: {} }])).rejects.toThrow('the stage "$densify". Use a MongoDB server');
  await expect(store.aggregate('c', [{ $set: { a: { $toDecimal: 1 } } }])).rejects.toThrow('"$toDecimal"');
  await expect(store.put('c', [{ _id: 1, price: { $numberDecimal: '1.5' } }])).rejects.toThrow('$numberDecimal');
  expect((await store.write('c', update({ $sett: { a: 1 } }), true)).failure?.message).toContain(
    'Did you mean "$set"?',
  );
});

test('$where takes a function, which cannot change what is stored', async () => {
  const store = await storeOf([
    { _id: 1, n: 1 },
    { _id: 2, n: 2 },
  ]);
  function $where(this: { n: number }) {
    return this.n++ > 1;
  }
  expect(await store.find('c', { $where }, {})).toEqual([{ _id: 2, n: 2 }]);
});

test('$function takes a function, which cannot change what is stored', async () => {
  const store = await storeOf([{ _id: 1, list: [1, 2] }]);
  const last = { $function: { body: (list: number[]) => list.pop(), args: ['$list'], lang: 'js' } };
  expect(await store.aggregate('c', [{ $set: { last } }])).toEqual([{ _id: 1, list: [1, 2], last: 2 }]);
});

test.each([/\p{Lu}/iu, /(x)?\1a/, /\v/])('%s is refused, as a server means another thing by it', async (text) => {
  await expect((await storeOf([])).count('c', { text })).rejects.toThrow('does not support the pattern');
});

test('an update cannot make a document too deep to read', async () => {
  const store = await storeOf([{ _id: 1 }]);
  const { failure } = await store.write('c', update({ $set: { [Array(150).fill('a').join('.')]: 1 } }), true);
  expect(failure?.message).toContain('100 levels');
});

test('long lists and joins read each value a few times, and not once for each document', async () => {
  const size = 400;
  let reads = 0;
  const keys = Array.from({ length: size }, (_, i) => ({
    get i() {
      reads++;
      return i;
    },
  }));
  const store = await storeOf([]);
  // Documents that are put stay in memory as they were given.
  await store.put(
    'c',
    keys.map((key, _id) => ({ _id, key, kind: 1 })),
  );
  await store.put('lists', [{ _id: 1, keys }]);
  const joined = (lookup: Document) =>
    store.aggregate('c', [{ $lookup: { from: 'c', as: 'same', ...lookup } }, { $match: { same: { $size: 1 } } }]);
  const jobs: Record<string, () => Promise<number>> = {
    $in: () => store.count('c', { key: { $in: keys } }),
    $nin: async () => size - (await store.count('c', { key: { $nin: keys } })),
    $or: () => store.count('c', { $or: keys.map((key) => ({ kind: 1, key })) }),
    $expr: () => store.count('c', { $expr: { $in: ['$key', { $literal: keys }] } }),
    distinct: async () => (await store.distinct('c', 'key', {})).length,
    $lookup: async () => (await joined({ localField: 'key', foreignField: 'key' })).length,
    let: async () =>
      (await joined({ let: { key: '$key' }, pipeline: [{ $match: { $expr: { $eq: ['$key', '$$key'] } } }] })).length,
    $addToSet: async () =>
      size - (await store.write('lists', update({ $addToSet: { keys: { $each: keys } } }), true)).modifiedCount,
  };
  for (const [name, job] of Object.entries(jobs)) {
    reads = 0;
    expect(await job(), name).toBe(size);
    expect(reads, name).toBeGreaterThanOrEqual(size);
    expect(reads, name).toBeLessThan(20 * size);
  }
});
