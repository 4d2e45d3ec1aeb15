// Python's RDDs from tables, and back. The body of each packet is a packed batch.
import { defineOperator } from '../core/driver/operator.ts';
import type { Plan } from '../core/plan/plan.ts';
import type { Annotations } from '../data/columns/annotations.ts';
import { concatBatches } from '../data/columns/concat.ts';
import { countColumnRead } from '../data/columns/size.ts';
import type { Batch, DataType, Schema, Table } from '../data/columns/types.ts';
import { inPortions, packBatch, unpackBatch } from '../python/packed-batch.ts';
import { defineRdd, defineSink, finishStage, fromSource, type RddOptions, type RddPlan } from './lowered.ts';
import { bodyOf, packet } from './packets.ts';
import { defineSource } from './pipeline.ts';
import { END, mapRecords, recordsOf } from './records.ts';

const packedRows = defineSource('table', (task, schema: Schema, { batch }) => {
  for (const column of batch!.columns) countColumnRead(task, column);
  return mapRecords(recordsOf(inPortions(batch!)), (record) => {
    const portion = record as Batch;
    task.rows += portion.rows;
    return packet(portion.rows, packBatch(task.heap, portion, schema));
  });
});

export const packetsOfTable = defineRdd('packRows', async (job, [input]: [Plan<Table>]) => {
  const { schema, partitions } = await job.lower(input);
  const splits = partitions.map((batch, index) => ({ index, batch }));
  return fromSource(job, packedRows(schema), splits);
});

const unpackSink = defineSink('rdd.unpackRows', (task, next, types: DataType[]): Batch => {
  const batches: Batch[] = [];
  for (let record = next(); record !== END; record = next())
    batches.push(unpackBatch(task, bodyOf(record as Uint8Array), types));
  return concatBatches(task, types, batches);
});

export const tableOfPackets = defineOperator(
  'rdd.unpackRows',
  async (
    job,
    [input]: [RddPlan],
    { schema }: RddOptions & { schema: Schema; annotations: Annotations[] },
  ): Promise<Table> => {
    const types = schema.map(({ type }) => type);
    return { schema, partitions: finishStage(job, await job.lower(input), unpackSink, types, 'kept').blocks };
  },
);
