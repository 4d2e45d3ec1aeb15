import { expect, onTestFinished, test, vi } from 'vitest';
import { defineOperator } from '../../../../src/engine/core/driver/operator.ts';
import { defineTask } from '../../../../src/engine/core/executor/task.ts';
import type { Slice } from '../../../../src/engine/core/memory/slice.ts';
import { startSpark } from '../../../support/spark.ts';

const MIB = 2 ** 20;

const fill = defineTask('fragmentation.fill', (task, { bytes, value }: { bytes: number; value: number }) => {
  const slice = task.allocate('u8', bytes);
  task.heap.view(slice).fill(value);
  return slice;
});

const sumBeside = defineTask(
  'fragmentation.sum',
  (task, { bytes, inputs }: { bytes: number; inputs: Slice<'u8'>[] }) => {
    task.zeros('u8', bytes);
    return inputs.reduce((total, input) => total + task.heap.view(input)[0], 0);
  },
);

/** Reads small blocks while it holds one large array. With `spacing`, it makes them with that many bytes in between. */
const readSmallBlocks = defineOperator(
  'fragmentation.read',
  async (job, _: [], { bytes, spacing }: { bytes: number; spacing?: number }) => {
    const block = (size: number, value: number, retention: 'kept' | 'job') =>
      job.dataset({ name: 'Fill', task: fill, shared: { bytes: size, value }, partitions: 1, retention }).blocks[0];
    const inputs = [1, 2, 3].map((value) => block(MIB, value, 'kept'));
    if (spacing)
      for (const [i, input] of inputs.entries())
        for (const next of [block(spacing, i, 'job'), input]) await job.summarize(next);
    return job.dataset({ name: 'Sum', task: sumBeside, shared: { bytes, inputs }, partitions: 1 }).blocks[0];
  },
);

/** A device that gives no more than 32 MiB of addresses. */
function limitAddresses() {
  const { Memory } = WebAssembly;
  vi.spyOn(WebAssembly, 'Memory').mockImplementation(function (descriptor: WebAssembly.MemoryDescriptor) {
    if (descriptor.maximum! > 512) throw new RangeError('Out of memory');
    return new Memory(descriptor);
  });
}

test.each([
  { addresses: 'spare addresses', isLimited: false, recomputes: false },
  { addresses: 'no spare address', isLimited: true, recomputes: true },
])('scattered inputs refuse nothing that fits, with $addresses', async ({ isLimited, recomputes }) => {
  if (isLimited) limitAddresses();
  const api = startSpark({ oneThread: true, memory: '32m' });
  onTestFinished(() => api.stop());
  expect(await api.session.run(readSmallBlocks([], { bytes: 1, spacing: 7 * MIB }))).toBe(6);

  expect(await api.session.run(readSmallBlocks([], { bytes: 26 * MIB }))).toBe(6);
  const { stages } = (await api.spark.jobs()).at(-1)!;
  expect(stages.some(({ name, tasks }) => name === 'Fill' && tasks.length > 0)).toBe(recomputes);

  await expect(api.session.run(readSmallBlocks([], { bytes: 30 * MIB }))).rejects.toThrow(/needs another 30.* MiB/);
});
