import type { TaskContext } from '../../core/executor/task.ts';
import { concatBatches } from '../../data/columns/concat.ts';
import type { DataType } from '../../data/columns/types.ts';
import type { ShippedPython } from '../../python/functions.ts';
import { inPortions, packBatch, unpackBatch } from '../../python/packed-batch.ts';
import { openPython } from '../../python/python-task.ts';
import type { Bound } from '../bound.ts';
import { evaluate } from '../codegen/evaluate.ts';
import { lazyColumn, type Rows } from '../vectors/rows.ts';
import type { Workspace } from '../vectors/workspace.ts';

/** Adds a column of a Python function's results. */
export interface PythonSpec {
  fn: ShippedPython;
  args: Bound[];
  type: DataType;
}

export type PythonCalls = ReadonlyMap<PythonSpec, (packed: Uint8Array) => Uint8Array>;

/** Steps are synchronous, so Python is started and the functions loaded before the first of them. */
export async function openPythonCalls(task: TaskContext, specs: readonly PythonSpec[]): Promise<PythonCalls> {
  const calls = new Map<PythonSpec, (packed: Uint8Array) => Uint8Array>();
  for (const spec of specs) calls.set(spec, await openPython(task, spec.fn));
  return calls;
}

export function callPython(space: Workspace, rows: Rows, spec: PythonSpec, calls: PythonCalls): Rows {
  const { args, type } = spec;
  const call = calls.get(spec)!;
  const schema = args.map((arg, i) => ({ name: `_${i + 1}`, type: arg.type }));
  const input = { rows: rows.count, columns: args.map((arg) => evaluate(space, rows, arg)) };
  const results = inPortions(input).map((portion) =>
    unpackBatch(space.task, call(packBatch(space.heap, portion, schema)), [type]),
  );
  const [column] = concatBatches(space, [type], results).columns;
  return rows.with([lazyColumn(type, () => column)]);
}
