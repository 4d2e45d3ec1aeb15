import { KindlingError } from '../core/common/errors.ts';
import { defineOperator } from '../core/driver/operator.ts';
import { defineTask } from '../core/executor/task.ts';
import { buildColumn } from '../data/columns/build.ts';
import { concatBatches } from '../data/columns/concat.ts';
import { fieldsOf, NULL } from '../data/columns/data-types.ts';
import { inferType, mergeTypes } from '../data/columns/infer-type.ts';
import { withSource } from '../data/columns/table-source.ts';
import type { Batch, Schema, Table } from '../data/columns/types.ts';
import { callOf, defineSink, finishStage, type RddOptions, type RddPlan } from './lowered.ts';
import { END, mapRecords, readRecords, storeRecords, type StoredRecords } from './records.ts';
import { withRecordContext, type Call } from './user-function.ts';

type Row = Record<string, unknown>;

const ROWS_PER_CHUNK = 16_384;

/** An object's fields are the columns; an array's elements are `_1`, `_2` and so on; anything else is `value`. */
function asRow(record: unknown): Row {
  if (Array.isArray(record)) return Object.fromEntries(record.map((value, i) => [`_${i + 1}`, value]));
  const isObject = Object.prototype.toString.call(record) === '[object Object]';
  return isObject ? { ...(record as Row) } : { value: record };
}

/** Types must be known before any column is built. Rows are stored too, so that user functions run only once. */
const inferSchemaSink = defineSink('rdd.inferSchema', (task, next, call: Call) => {
  let type = NULL;
  const inferFromRow = withRecordContext(call, (record) => {
    const row = asRow(record);
    type = mergeTypes(type, inferType([row]));
    if (type.kind === 'struct') return row;
    throw new KindlingError('The records have too many different fields to be the rows of a table.');
  });
  const stored = storeRecords(task, mapRecords(next, inferFromRow));
  return { stored, type };
});

const buildBatch = defineTask(
  'rdd.buildBatch',
  (task, schema: Schema, { stored }: { stored: StoredRecords }): Batch => {
    const next = readRecords(task, stored);
    const batches: Batch[] = [];
    for (let record = next(); record !== END; task.checkCancelled()) {
      const rows: Row[] = [];
      for (; record !== END && rows.length < ROWS_PER_CHUNK; record = next()) rows.push(record as Row);
      const valuesOf = (name: string): unknown[] => rows.map((row) => (Object.hasOwn(row, name) ? row[name] : null));
      batches.push({
        rows: rows.length,
        columns: schema.map(({ name, type }) => buildColumn(task, type, valuesOf(name))),
      });
    }
    task.rows = stored.count;
    return concatBatches(
      task,
      schema.map((field) => field.type),
      batches,
    );
  },
);

export const toTable = defineOperator(
  'rdd.toDF',
  async (job, [input]: [RddPlan], { names }: RddOptions & { names: string[] }): Promise<Table> => {
    const inferred = finishStage(job, await job.lower(input), inferSchemaSink, callOf(job), 'kept');
    const summaries = await job.summarize(inferred);
    const types = summaries.map(({ type }) => type);
    const found = fieldsOf(types.reduce(mergeTypes, NULL));
    const fields = found.length > 0 ? found : names.map((name) => ({ name, type: NULL }));
    if (names.length > 0 && names.length !== fields.length) {
      const columns = fields.map(({ name }) => name).join(', ');
      throw new KindlingError(
        `toDF was given ${names.length} names, but the records have ${fields.length} columns (${columns}).`,
      );
    }
    const { blocks } = job.dataset({
      name: 'Build columns',
      task: buildBatch,
      shared: fields,
      partitions: inferred.blocks,
      retention: 'kept',
    });
    const schema = fields.map(({ name, type }, i) => ({ name: names[i] ?? name, type }));
    return withSource({ schema, partitions: blocks }, { rows: summaries.map(({ stored }) => stored.count) });
  },
);
