import { KindlingError } from '../../../engine/core/common/errors.ts';
import { defineOperator } from '../../../engine/core/driver/operator.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import { subslice } from '../../../engine/core/memory/slice.ts';
import { sumOf } from '../../../engine/data/columns/concat.ts';
import { segmentsOf, titleOf, toPortable, type PortableUnit, type Segment } from '../catalog/entry.ts';
import { checksumOf } from '../coding/kernels.ts';
import { readSegment, sourcesOf, writeSegment, type SegmentSource, type SegmentTarget } from '../segments/segment.ts';
import { runOnce, storeOf, withChange } from './client.ts';
import { newUnit } from './save.ts';

/** A unit without replicas or parity: the bytes of each segment, in order. */
export interface UnitCopy {
  unit: PortableUnit;
  contents: Blob[];
}

const copyOut = defineTask(
  'storage.copyOut',
  async (task, _: undefined, source: SegmentSource) =>
    new Blob([task.heap.view(await readSegment(task, source)).slice()]),
);

const copyIn = defineTask(
  'storage.copyIn',
  async (
    task,
    target: SegmentTarget,
    { content, blocks }: { content: Blob; blocks: { bytes: number; checksum: string }[] },
  ) => {
    const lengths = blocks.map(({ bytes }) => bytes);
    const segment = task.allocate('u8', content.size);
    task.heap.view(segment).set(new Uint8Array(await content.arrayBuffer()));
    let position = 0;
    const isIntact = ({ bytes, checksum }: (typeof blocks)[number]): boolean =>
      checksumOf(task.heap, subslice(segment, position, (position += bytes))) === checksum;
    if (sumOf(lengths) !== content.size || !blocks.every(isIntact)) {
      throw new KindlingError(`The backup's copy of the ${target.title} is damaged.`);
    }
    return writeSegment(task, target, segment, lengths);
  },
);

export const backUpUnit = defineOperator(
  'storage.backUp',
  async (job, _: [], { name }: { name: string }): Promise<UnitCopy> => {
    const found = await storeOf(job).lookUp(name);
    const stage = {
      name: `Read the ${titleOf(found.unit)}`,
      task: copyOut,
      shared: undefined,
      partitions: sourcesOf(found).flat(),
    };
    return {
      unit: toPortable(found.unit),
      contents: await runOnce(job, 'Back up', (procedure) => procedure.stage(stage)),
    };
  },
);

/** Fails if the name is taken. */
export const restoreUnit = defineOperator('storage.restore', (job, _: [], { unit, contents }: UnitCopy) =>
  runOnce(job, 'Restore', (procedure) =>
    withChange(job, unit.name, async ({ id, key, sequence, nodes, current }) => {
      const title = titleOf(unit);
      if (current !== 'absent') throw new KindlingError(`The ${title} already exists.`);
      const written = await procedure.stage({
        name: `Write replicas of the ${title}`,
        task: copyIn,
        shared: { title, destination: { key, sequence, nodes } },
        partitions: segmentsOf(unit).map(({ blocks }, i) => ({ content: contents[i], blocks })),
      });
      const withBlocks = (segment: Omit<Segment, 'blocks'>): Segment => ({ ...segment, blocks: written.shift()! });
      const tables = unit.tables.map((table) => ({ ...table, segments: table.segments.map(withBlocks) }));
      await storeOf(job).commit(id, newUnit({ ...unit, tables }));
    }),
  ),
);
