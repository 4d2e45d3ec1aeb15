import { expect, test } from 'vitest';
import type { TaskContext } from '../../../src/engine/core/executor/task.ts';
import { preload } from '../../../src/io/files/parquet/pages/file-bytes.ts';

const MIB = 2 ** 20;

async function readsFor(...ranges: [number, number][]): Promise<number[][]> {
  const reads: number[][] = [];
  const readFile = async (_, start, end) => (reads.push([start, end]), new Uint8Array(0));
  const task = { readFile, checkCancelled() {} } as unknown as TaskContext;
  const source = { name: 'a.parquet', size: 1000 * MIB, file: {} as never };
  await preload(
    task,
    source,
    ranges.map(([from, to]) => ({ from, to })),
  );
  return reads;
}

test('neighbouring chunks are read in one call, and what lies between distant ones is not read', async () => {
  expect(await readsFor([MIB, MIB + 9], [90, 300], [4, 100], [100, 120], [1000, 1100])).toEqual([
    [4, 1100],
    [MIB, MIB + 9],
  ]);
});

test('a chunk that would take too much memory is left to be read page by page', async () => {
  expect(await readsFor([4, 100], [100, 500 * MIB], [500 * MIB, 501 * MIB])).toEqual([
    [4, 100],
    [500 * MIB, 501 * MIB],
  ]);
});
