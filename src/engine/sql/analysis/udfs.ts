import { shipClosure, type Closure, type ShippedClosure } from '../../data/closures/index.ts';
import { BOOLEAN, NULL } from '../../data/columns/data-types.ts';
import { mergeTypes } from '../../data/columns/infer-type.ts';
import type { DataType } from '../../data/columns/types.ts';
import type { Bound } from '../bound.ts';
import { inferUdfType } from '../compile/udf.ts';
import { toTable } from '../execution.ts';
import { extend } from '../logical.ts';
import type { ExpressionOf } from '../syntax/ast.ts';
import type { Binder } from './binder.ts';
import { apply } from './typing.ts';

/** Runs the function over every row, since a sample could miss the one fraction among whole numbers. */
async function inferType(binder: Binder, closure: ShippedClosure, args: Bound[]): Promise<DataType> {
  const { analysis } = binder.environment;
  const { job } = analysis;
  // A CASE around the function may keep it from the rows in which an argument fails.
  const computed = args.map((arg) => ({
    attribute: analysis.newAttribute('argument', arg.type),
    expression: apply('$try', [arg]),
  }));
  const { partitions } = await toTable(job, {
    node: extend(binder.node, computed),
    columns: computed.map(({ attribute }) => attribute),
    isRehearsal: true,
  });
  const shared = { closure, types: args.map((arg) => arg.type) };
  const types = await job.summarize(
    job.dataset({ name: "Find a function's type", task: inferUdfType, shared, partitions, retention: 'kept' }),
  );
  return types.reduce(mergeTypes, NULL);
}

export async function bindUdf(binder: Binder, udf: ExpressionOf<'udf'>, isPredicate: boolean): Promise<Bound> {
  const { name, returns, place } = udf;
  const args = await binder.bindAll(udf.args);
  // Any blocks in it are replaced by their contents on the way to a task.
  const closure = shipClosure(binder.environment.analysis.job, udf.closure as Closure) as ShippedClosure;
  const type = isPredicate ? BOOLEAN : (returns ?? (await inferType(binder, closure, args)));
  return { kind: 'udf', name, closure, args, type, isPredicate, risk: 'volatile', place };
}
