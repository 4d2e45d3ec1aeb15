// The task behind every sampler that streams: it draws one partition's rows, and reports where the named ids occur.
import { mix32 } from '../core/common/murmur.ts';
import { defineTask, type TaskContext } from '../core/executor/task.ts';
import { buildColumn } from '../data/columns/build.ts';
import type { Batch, Column, DataType } from '../data/columns/types.ts';
import { integerWrittenAs } from '../data/ids/lookup.ts';
import { uniformAt } from '../sql/functions/maths.ts';
import { hashRows } from '../sql/vectors/hash.ts';
import { workspaceOf } from '../sql/vectors/workspace.ts';
import { rowsWhere } from './keep-rows.ts';

export interface KeyColumn {
  column: number;
  type: DataType;
}

export interface IdColumn extends KeyColumn {
  /** Whether every row is kept that has a named id here. */
  keepsRows: boolean;
}

export interface RowDraw {
  fraction: number;
  seed: number;
  /** Rows with the same values here, in any order, share a key and are drawn together. With none, each is drawn alone. */
  by: KeyColumn[];
  /** The named ids, as text, and the columns to look for them in. */
  ids: readonly string[];
  idColumns: IdColumn[];
  /** Keys that are kept whatever their draw. */
  addedKeys: number[];
}

/** A named id in one column. Of the rows that have it, this is the one that is kept or nearest to being drawn. */
export interface Sighting {
  id: string;
  column: number;
  key: number;
  /** Below the fraction if the row is kept. */
  draw: number;
}

export interface DrawnRows extends Batch {
  sightings: Sighting[];
}

/** Keeps, for each id and column, the sighting with the lowest draw. */
export function noteSighting(lowest: Map<string, Sighting>, sighting: Sighting): void {
  const place = `${sighting.column} ${sighting.id}`;
  if (sighting.draw < (lowest.get(place)?.draw ?? Infinity)) lowest.set(place, sighting);
}

function hashesOf(task: TaskContext, column: Column, type: DataType, rows: number): Int32Array {
  return hashRows(workspaceOf(task), [{ column, type }], rows);
}

/** One column's key is its hash, which matches the draw of `DataFrame.sample` with the option `by`. */
function keysOf(task: TaskContext, { rows, columns }: Batch, by: KeyColumn[]): Int32Array | undefined {
  const [first, second] = by.map(({ column, type }) => hashesOf(task, columns[column], type, rows));
  if (!second) return first;
  return first.map((hash, row) => mix32(Math.min(hash, second[row])) + Math.max(hash, second[row]));
}

function idsByHash(task: TaskContext, ids: readonly string[], type: DataType): Map<number, string> {
  const isText = type.kind === 'string';
  const possible = ids.filter((id) => isText || integerWrittenAs(id) !== undefined);
  const column = buildColumn(task, type, isText ? possible : possible.map(BigInt));
  const hashes = hashesOf(task, column, type, possible.length);
  return new Map(possible.map((id, i) => [hashes[i], id]));
}

function* namedRows(
  task: TaskContext,
  batch: Batch,
  ids: readonly string[],
  { column, type }: KeyColumn,
): Generator<[row: number, id: string]> {
  const named = idsByHash(task, ids, type);
  if (named.size === 0) return;
  const hashes = hashesOf(task, batch.columns[column], type, batch.rows);
  for (let row = 0; row < batch.rows; row++) {
    const id = named.get(hashes[row]);
    if (id !== undefined) yield [row, id];
  }
}

/** The draw of a row that is kept for its id. */
const ALWAYS = -1;

export const drawRows = defineTask(
  'sample.rows',
  (task, { fraction, seed, by, ids, idColumns, addedKeys }: RowDraw, batch: Batch): DrawnRows => {
    const keys = keysOf(task, batch, by);
    const added = new Set(addedKeys);
    const draws = task.heap.view(task.allocate('f64', batch.rows));
    for (let row = 0; row < batch.rows; row++) {
      if (!keys) draws[row] = uniformAt(seed, task.partition, row);
      else draws[row] = added.size > 0 && added.has(keys[row]) ? ALWAYS : uniformAt(seed, -1, keys[row]);
    }
    const lowest = new Map<string, Sighting>();
    for (const idColumn of idColumns) {
      for (const [row, id] of namedRows(task, batch, ids, idColumn)) {
        if (idColumn.keepsRows) draws[row] = ALWAYS;
        noteSighting(lowest, { id, column: idColumn.column, key: keys?.[row] ?? row, draw: draws[row] });
      }
    }
    return { ...rowsWhere(task, batch, (row) => draws[row] < fraction), sightings: [...lowest.values()] };
  },
);
