// Turns the dictionaries of NetworkX's edge lists into a column for each key.
import type { Job } from '../../../engine/core/driver/job.ts';
import { defineTask, type TaskContext } from '../../../engine/core/executor/task.ts';
import { buildColumn } from '../../../engine/data/columns/build.ts';
import { BOOLEAN, DOUBLE, LONG, STRING } from '../../../engine/data/columns/data-types.ts';
import { valueReader } from '../../../engine/data/columns/read.ts';
import type { Batch, DataType, Schema, Table } from '../../../engine/data/columns/types.ts';
import { cachedMetadata } from '../input/cached-metadata.ts';
import { excerpt, fileError } from '../input/errors.ts';
import { MAX_COLUMNS } from '../input/limits.ts';
import { uniqueColumnNames } from '../rows/roles.ts';
import { parsePythonDictionary, type PythonValue } from './python-dictionary.ts';

const DICTIONARY_COLUMN = 2;

/** For each key, the JavaScript types of its values. */
type Kinds = [key: string, kinds: string[]][];

function forEachDictionary(
  task: TaskContext,
  name: string,
  { rows, columns }: Batch,
  visit: (entries: Map<string, PythonValue>, row: number) => void,
): void {
  const textAt = valueReader(task.heap, columns[DICTIONARY_COLUMN], STRING) as (row: number) => string | null;
  for (let row = 0; row < rows; row++) {
    if (row % 1024 === 0) task.checkCancelled();
    const text = textAt(row) ?? '{}';
    const entries = parsePythonDictionary(text);
    if (!entries) throw fileError(name, `an edge has ${excerpt(text)} where the first has a dictionary. Correct it.`);
    visit(entries, row);
  }
  task.rows = rows;
}

function addKinds(all: Map<string, Set<string>>, name: string, key: string, kinds: string[]): void {
  if (!all.has(key)) all.set(key, new Set());
  if (all.size > MAX_COLUMNS) throw fileError(name, `its edges have more than the limit of ${MAX_COLUMNS} attributes.`);
  for (const kind of kinds) all.get(key)!.add(kind);
}

const findKinds = defineTask('files.dictionaryKinds', (task, name: string, batch: Batch): { kinds: Kinds } => {
  const found = new Map<string, Set<string>>();
  forEachDictionary(task, name, batch, (entries) =>
    entries.forEach((value, key) => addKinds(found, name, key, value === null ? [] : [typeof value])),
  );
  return { kinds: [...found].map(([key, kinds]) => [key, [...kinds]]) };
});

function typeOfKinds(kinds: Set<string>): DataType {
  if (kinds.size === 1 && kinds.has('boolean')) return BOOLEAN;
  if (kinds.size === 0 || kinds.has('string') || kinds.has('boolean')) return STRING;
  return kinds.has('number') ? DOUBLE : LONG;
}

const spreadDictionaries = defineTask(
  'files.spreadDictionaries',
  (task, { name, keys }: { name: string; keys: Schema }, batch: Batch): Batch => {
    const values = new Map(keys.map((key) => [key.name, new Array<PythonValue>(batch.rows).fill(null)]));
    forEachDictionary(task, name, batch, (entries, row) =>
      entries.forEach((value, key) => (values.get(key)![row] = value)),
    );
    const attributes = keys.map(({ name: key, type }) => {
      const convert = type.kind === 'string' ? String : type.kind === 'double' ? Number : (value: PythonValue) => value;
      const converted = values.get(key)!.map((value) => (value === null ? null : convert(value)));
      return buildColumn(task, type, converted);
    });
    return { rows: batch.rows, columns: [...batch.columns.slice(0, DICTIONARY_COLUMN), ...attributes] };
  },
);

export async function withDictionariesAsColumns(job: Job, name: string, { schema, partitions }: Table): Promise<Table> {
  const found = job.dataset({ name: 'Find the attributes', task: findKinds, shared: name, partitions });
  const all = new Map<string, Set<string>>();
  for (const [key, kinds] of (await cachedMetadata(job, found, 'kinds')).flat()) addKinds(all, name, key, kinds);
  const keys = [...all].map(([key, kinds]) => ({ name: key, type: typeOfKinds(kinds) }));
  const fields = [...schema.slice(0, DICTIONARY_COLUMN), ...keys];
  const names = uniqueColumnNames(fields.map((field) => field.name));
  const { blocks } = job.dataset({
    name: 'Read the attributes',
    task: spreadDictionaries,
    shared: { name, keys },
    partitions,
    retention: 'kept',
  });
  return { schema: fields.map(({ type }, i) => ({ name: names[i], type })), partitions: blocks };
}
