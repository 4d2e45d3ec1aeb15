import { KindlingError } from '../../core/common/errors.ts';
import { describeValue } from '../../core/common/options.ts';
import { Printout } from '../../core/executor/printout.ts';
import { defineTask, type TaskContext } from '../../core/executor/task.ts';
import { reviveClosure, type ShippedClosure } from '../../data/closures/closure.ts';
import { NULL, typeName, isNested } from '../../data/columns/data-types.ts';
import { inferType, mergeTypes } from '../../data/columns/infer-type.ts';
import { columnReader } from '../../data/columns/read.ts';
import type { Batch, DataType } from '../../data/columns/types.ts';
import { fromJavaScript, toJavaScript, type Value } from '../../data/columns/values.ts';
import type { BoundOf } from '../bound.ts';

type UserFunction = (...args: unknown[]) => unknown;

const revived = new WeakMap<TaskContext, Map<ShippedClosure, UserFunction>>();

/** A join recompiles its condition for each chunk, so the function is revived once for each task to keep its state. */
function reviveOnce(task: TaskContext, closure: ShippedClosure): UserFunction {
  const functions = revived.get(task) ?? new Map<ShippedClosure, UserFunction>();
  if (!functions.has(closure)) revived.set(task, functions.set(closure, reviveClosure<UserFunction>(task, closure)));
  return functions.get(closure)!;
}

function checkNotPromise(result: unknown): void {
  if (result instanceof Promise) throw new KindlingError('A function that is applied to rows cannot be async.');
}

/** Calls the user's function with values as `collect` gives them, and converts its result back. */
export function udfCaller(
  task: TaskContext,
  { closure, args, type, isPredicate }: BoundOf<'udf'>,
): (...values: Value[]) => Value {
  const run = reviveOnce(task, closure);
  return (...values) => {
    const result = run(...values.map((value, i) => toJavaScript(value, args[i].type)));
    checkNotPromise(result);
    if (isPredicate) return Boolean(result);
    try {
      return fromJavaScript(result, type);
    } catch (error) {
      // Which part of a nested value is wrong cannot be seen from the whole.
      const detail = isNested(type) && error instanceof KindlingError ? `${error.message} ` : '';
      throw new KindlingError(
        `The function's type is ${typeName(type)}, but it returned ${describeValue(result)}. ${detail}` +
          "Return null for no value, or state another type, as in F.udf(fn, 'double').",
      );
    }
  };
}

/** A task context for dry runs, which discards what the user's functions print and add to accumulators. */
export function silencedTask(task: TaskContext): TaskContext {
  return { ...task, accumulatorUpdates: [], printout: new Printout() };
}

/** The common type of a function's results on one partition of its arguments. */
export const inferUdfType = defineTask(
  'sql.inferUdfType',
  (task, { closure, types }: { closure: ShippedClosure; types: DataType[] }, batch: Batch): DataType => {
    const silenced = silencedTask(task);
    const run = reviveClosure<UserFunction>(silenced, closure);
    const readers = types.map((type, i) => columnReader(task.heap, batch.columns[i], type, silenced));
    let type = NULL;
    for (let row = 0; row < batch.rows; row++) {
      if (row % 256 === 0) task.checkCancelled();
      let result: unknown;
      try {
        result = run(...readers.map((valueAt) => valueAt(row)));
      } catch {
        // The real query may never pass this row to the function. If it does, the error is reported then.
        continue;
      }
      checkNotPromise(result);
      type = mergeTypes(type, inferType([result]));
    }
    task.rows = batch.rows;
    return type;
  },
);
