// The columns of JSON that was given no schema.
import type { Lazy } from '../../../engine/core/driver/dataset.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import {
  arrayOf,
  decimalOf,
  fieldsOf,
  MAX_PRECISION,
  NULL,
  STRING,
  TIMESTAMP,
} from '../../../engine/data/columns/data-types.ts';
import type { DataType, Schema } from '../../../engine/data/columns/types.ts';
import { JsonNumber, JsonObject, parseJson, type Json } from '../../../engine/sql/formats/json-text.ts';
import {
  completedJsonType,
  inferJsonType,
  mergeJsonTypes,
  scalarTypeOf,
} from '../../../engine/sql/functions/json-reading.ts';
import { parseWrittenTime } from '../../../engine/sql/values/date-text.ts';
import { cachedMetadata } from '../input/cached-metadata.ts';
import { failingFast, keepsBadRecord } from './bad-records.ts';
import { eachRecord, NOT_JSON, openJson, type JsonSplit } from './json-records.ts';
import { jsonOptionsOf, type JsonOptions } from './options.ts';
import type { Reading } from './reading.ts';

type ScalarType = typeof scalarTypeOf;

function exactType(text: string): DataType | undefined {
  const [, whole, fraction = '', exponent = '0'] = /^-?(\d+)(?:\.(\d+))?(?:e([+-]?\d+))?$/i.exec(text) ?? [];
  const scale = fraction.length - Number(exponent);
  const precision = Math.max(1, scale, `${whole}${fraction}`.replace(/^0+/, '').length);
  return whole !== undefined && scale >= 0 && precision <= MAX_PRECISION ? decimalOf(precision, scale) : undefined;
}

function scalarTypeFor({ readsPrimitivesAsText, prefersDecimals, infersTimestamps, times }: JsonOptions): ScalarType {
  const readTime = times.hasPattern('timestamp') ? times.reader('timestamp') : parseWrittenTime;
  return (json) => {
    if (infersTimestamps && typeof json === 'string' && readTime(json) !== undefined) return TIMESTAMP;
    if (readsPrimitivesAsText && json !== null && json !== '') return STRING;
    const number = prefersDecimals && (json instanceof JsonNumber ? !json.isInteger && json.text : json);
    return (typeof number === 'string' && exactType(number)) || scalarTypeOf(json);
  };
}

const typesByName = new WeakMap<DataType, Map<string, DataType>>();

/** Nearly every record leaves the type as it is, and seeing that is much cheaper than merging. */
function fits(json: Json, type: DataType | undefined, scalarType: ScalarType): boolean {
  if (!type) return false;
  if (json === null || type.kind === 'string') return true;
  if (Array.isArray(json)) return type.kind === 'array' && json.every((item) => fits(item, type.element, scalarType));
  if (!(json instanceof JsonObject)) {
    const { kind } = scalarType(json);
    return kind === 'null' || (kind === type.kind && kind !== 'decimal') || (kind === 'long' && type.kind === 'double');
  }
  if (type.kind !== 'struct') return false;
  if (!typesByName.has(type)) typesByName.set(type, new Map(type.fields.map((field) => [field.name, field.type])));
  const types = typesByName.get(type)!;
  return json.entries.every(([name, member]) => fits(member, types.get(name), scalarType));
}

const inferRecords = defineTask('files.inferSparkJson', async (task, reading: Reading, split: JsonSplit) => {
  const options = jsonOptionsOf(reading.options);
  const [records, scalarType] = [await openJson(task, split, options), scalarTypeFor(options)];
  const corrupt = new JsonObject([[options.corruptName, 'text']]);
  let type = NULL;
  const add = (row: Json): void => {
    if (!fits(row, type, scalarType)) type = mergeJsonTypes(type, inferJsonType(row, scalarType));
  };
  await failingFast(task, split, () =>
    eachRecord(task, records, (text) => {
      const json = parseJson(text, options.syntax);
      const rows = Array.isArray(json) ? json : [json];
      if (rows.every((row) => row === null || row instanceof JsonObject)) rows.forEach(add);
      else if (keepsBadRecord(records, options.mode, text, NOT_JSON)) add(corrupt);
    }),
  );
  return { type };
});

function withoutNulls(type: DataType): DataType | undefined {
  if (type.kind === 'array') {
    const element = withoutNulls(type.element);
    return element && arrayOf(element);
  }
  if (type.kind !== 'struct') return type.kind === 'null' ? undefined : type;
  const fields = type.fields.flatMap(({ name, type: own }) => {
    const kept = withoutNulls(own);
    return kept ? { name, type: kept } : [];
  });
  return { kind: 'struct', fields };
}

export async function jsonSchema(job: Job, name: string, reading: Reading, splits: Lazy<JsonSplit>[]): Promise<Schema> {
  const { dropsNullFields, corruptName, isMultiLine } = jsonOptionsOf(reading.options);
  const inferred = job.dataset({
    name: `Infer the types of ${name}`,
    task: inferRecords,
    shared: reading,
    partitions: splits,
  });
  const merged = (await cachedMetadata(job, inferred, 'type')).reduce(mergeJsonTypes, NULL);
  const schema = fieldsOf(completedJsonType((dropsNullFields ? withoutNulls(merged) : merged) ?? NULL) ?? NULL);
  if (schema.some((field) => field.name === corruptName)) {
    const advice = isMultiLine ? 'Check that each file is JSON.' : 'If a record spans lines, pass multiLine=True.';
    job.notify(`${name}: what is not a JSON object is put in the column ${corruptName}. ${advice}`);
  }
  return schema;
}
