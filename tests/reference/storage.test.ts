import { describe, expect, test } from 'vitest';
import { failAtEachWrite, loseEachChoiceOfNodes, OPERATIONS } from '../support/storage-faults.ts';
import { KILLED_OPERATIONS, killDuring, runCell } from '../support/storage-processes.ts';
import { openStore, scratchNodes } from '../support/storage.ts';

const SLOW = { timeout: 300_000 };

test.each([0, 1, 2, 7, 1013])(
  'a table of %i rows survives the loss of any three nodes, and names any four',
  SLOW,
  async (rows) => {
    expect(await loseEachChoiceOfNodes(rows, 1)).toBe(1 + 9 + 36 + 84 + 126);
  },
);

describe.each(Object.keys(OPERATIONS))('%s', (operation) => {
  test.each(['once', 'ever after'])('loses nothing when any write fails %s', SLOW, async (kind) => {
    expect(await failAtEachWrite(operation, kind, 1)).toBeGreaterThan(20);
  });
});

describe.each(Object.keys(KILLED_OPERATIONS))('kill -9 during %s', (operation) => {
  test.each([
    ['.piece', 1],
    ['.piece', 10],
    ['.draft', 1],
    ['.entry', 1],
    ['.entry', 10],
  ])('at %s file number %i leaves a whole table', SLOW, async (suffix, count) => {
    expect((await killDuring(operation, suffix, count)).version).toBeDefined();
  });
});

test('processes that append, encode and repair at once lose no row', SLOW, async () => {
  const nodes = scratchNodes();
  const source = (process: number) => `
    for (let round = 0; round < 6; round++) {
      await spark.createDataFrame([{ id: ${process} * 6 + round }]).write.mode('append').saveAsTable('t')
      await (round % 2 ? spark.storage.encode('t') : spark.storage.repair())
    }`;
  const results = await Promise.all(
    [0, 1, 2].map((process) => runCell(nodes.folder, source(process), ['--data-dir', '.']).ended),
  );
  expect(results.map(({ code, stderr }) => code && stderr)).toEqual([0, 0, 0]);
  const { spark, storage } = openStore(nodes);
  expect(await spark.table('t').orderBy('id').collect()).toEqual(Array.from({ length: 18 }, (_, id) => ({ id })));
  expect(await storage.status('t')).toMatchObject({ damaged: 0, storedBytes: nodes.bytes() });
});
