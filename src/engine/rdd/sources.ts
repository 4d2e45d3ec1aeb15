import { payloadOf, upload, type Payload } from '../core/driver/payload.ts';
import type { Plan } from '../core/plan/plan.ts';
import { defaultPartitionCount, evenRanges, sourcePartitionCount } from '../data/columns/partitioning.ts';
import type { Table } from '../data/columns/types.ts';
import { ValueWriter } from '../data/values/codec.ts';
import { defineRdd, fromSource } from './lowered.ts';

export interface LocalRecords {
  payload: Payload;
  partitions: { start: number; count: number }[];
  /** The values are Python's packets. */
  isPacked?: boolean;
}

/** Copies the values now, so that changing them later does not change the RDD. */
export function encodeLocalRecords(
  values: readonly unknown[],
  partitions = defaultPartitionCount(values.length),
): LocalRecords {
  return encodePartitions(evenRanges(values.length, partitions).map(({ start, end }) => values.slice(start, end)));
}

export function encodePartitions(partitions: readonly (readonly unknown[])[]): LocalRecords {
  const writer = new ValueWriter();
  const encoded = partitions.map((values) => {
    const { position } = writer;
    for (const value of values) writer.write(value);
    return { start: position, count: values.length };
  });
  return { payload: payloadOf(writer.finishBytes()), partitions: encoded };
}

export const parallelize = defineRdd('parallelize', (job, _: [], { payload, partitions, isPacked }: LocalRecords) => {
  const stream = upload(job, payload);
  const splits = partitions.map(({ start, count }, index) => ({ index, start, stored: { count, stream } }));
  return fromSource(job, { kind: 'stored', isPacked }, splits);
});

interface RangeOptions {
  start: number;
  count: number;
  step: number;
  partitions: number | undefined;
}

export const range = defineRdd('range', (job, _: [], { start, count, step, partitions }: RangeOptions) => {
  const splits = evenRanges(count, partitions ?? sourcePartitionCount(count)).map((part, index) => ({
    index,
    start: start + part.start * step,
    count: part.end - part.start,
  }));
  return fromSource(job, { kind: 'range', step }, splits);
});

export const rowsOfTable = defineRdd('rows', async (job, [input]: [Plan<Table>]) => {
  const { schema, partitions } = await job.lower(input);
  const splits = partitions.map((batch, index) => ({ index, batch }));
  return fromSource(job, { kind: 'table', schema }, splits);
});
