import { isNumeric, typeName } from '../../columns/data-types.ts';
import { gather } from '../../columns/gather.ts';
import { allocateArray } from '../../columns/scratch.ts';
import type { Batch } from '../../columns/types.ts';
import type { Planner } from '../../driver/job.ts';
import { KindlingError } from '../../errors.ts';
import { defineTask } from '../../executor/task.ts';
import { columnAt, findColumn, type ColumnAt, type LoweredGraph, type NamedColumn } from '../graph.ts';
import { degreeColumn } from '../tables.ts';

const NUMERIC_ROLES = ['size', 'x', 'y'];

/** The vertex columns, and then those of the three degrees whose names are free. */
export function viewableColumns(planner: Planner, graph: LoweredGraph): NamedColumn[] {
  const degrees = (['degree', 'inDegree', 'outDegree'] as const)
    .filter((name) => !graph.vertexColumns.some((column) => column.name === name))
    .map((name) => degreeColumn(planner, graph, name));
  return [...graph.vertexColumns, ...degrees];
}

/** The column that the option `role` of `call` names. */
export function columnFor(call: string, role: string, name: string, columns: readonly NamedColumn[]): NamedColumn {
  const column = findColumn(columns, name, 'The vertices have');
  if (!NUMERIC_ROLES.includes(role) || isNumeric(column.type)) return column;
  throw new KindlingError(
    `The option ${role} of ${call} needs a column of numbers, but "${name}" has the type ${typeName(column.type)}.`,
  );
}

export const gatherVertices = defineTask(
  'graph.view.gather',
  (task, { chosen, columns }: { chosen: readonly number[]; columns: readonly ColumnAt<Batch>[] }): Batch => {
    const [rows] = allocateArray(task, 'i32', chosen.length);
    rows.set(chosen);
    return { rows: rows.length, columns: columns.map((column) => gather(task, columnAt(column), rows)) };
  },
);
