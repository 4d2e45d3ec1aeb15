import type { Document } from '../backend.ts';
import { FOLDS } from './accumulators.ts';
import { fail, lookUp, UnsupportedError } from './errors.ts';
import { compileExpression } from './expressions.ts';
import { compileAccumulator, groupBy } from './groups.ts';
import { asArguments, asArray, asObject, asOperation, asText } from './operands.ts';
import { splitPath, withNested } from './paths.ts';
import type { Scope } from './scope.ts';
import { compileSort } from './sort.ts';
import type { StageOperator } from './stage.ts';
import { compare } from './values.ts';
import { compileWindow } from './window-bounds.ts';
import { overWindows, WINDOW_OPERATORS, type WindowContext, type WindowFunction } from './window-operators.ts';

/** Goes on from the window before if this one only extends it, so that a running total takes linear time. */
function folding(name: string, operand: unknown, { window, sortBy, scope }: WindowContext): WindowFunction {
  const [boundsIn, evaluate] = [compileWindow(window, sortBy), compileExpression(operand, scope)];
  return (partition) => {
    let [fold, first, next] = [FOLDS[name](), 0, 0];
    return boundsIn(partition).map(([start, end]) => {
      if (start !== first || end < next) [fold, first, next] = [FOLDS[name](), start, start];
      while (next < end) fold.add(evaluate(partition[next++]));
      return fold.result();
    });
  };
}

function compileWindowFunction({ window, ...rest }: Document, sortBy: Document, scope: Scope): WindowFunction {
  const [name, operand] = asOperation('An output of $setWindowFields', rest);
  const context = { window, sortBy, scope };
  if (Object.hasOwn(WINDOW_OPERATORS, name)) return WINDOW_OPERATORS[name](operand, context, name);
  if (name === '$mergeObjects') throw new UnsupportedError('$mergeObjects over a window');
  const accumulate = compileAccumulator(name, operand, scope);
  if (Object.hasOwn(FOLDS, name)) return folding(name, operand, context);
  return overWindows(context, (partition, start, end) => {
    if (name === '$count') return end - start;
    if (name === '$first') end = Math.min(end, start + 1);
    if (name === '$last') start = Math.max(start, end - 1);
    return accumulate(partition.slice(start, end));
  });
}

export const setWindowFields: StageOperator = (operand, { scope }, name) => {
  const { partitionBy, sortBy, output } = asArguments(name, operand, 'partitionBy? sortBy? output');
  const key = compileExpression(partitionBy, scope);
  const sort = sortBy === undefined ? undefined : compileSort(name, sortBy);
  const outputs = Object.entries(asObject(name, output)).map(([path, spec]) => ({
    path: splitPath(path),
    evaluate: compileWindowFunction(asObject(name, spec), asObject(name, sortBy ?? {}), scope),
  }));
  return (documents) =>
    groupBy(documents, key)
      .sort((a, b) => compare(a.value, b.value))
      .flatMap(({ value, items }) => {
        if (Array.isArray(value)) fail('The partitionBy of $setWindowFields cannot be an array.');
        const partition = sort?.(items) ?? items;
        const columns = outputs.map(({ evaluate }) => evaluate(partition));
        return partition.map((document, i) =>
          outputs.reduce((result, { path }, j) => withNested(result, path, columns[j][i]), document),
        );
      });
};

const FILL_METHODS = { locf: '$locf', linear: '$linearFill' };

/** As on the server, this is short for a `$setWindowFields` and a `$set`. */
export const fill: StageOperator = (operand, context, name) => {
  const fields = asArguments(name, operand, 'partitionBy? partitionByFields? sortBy? output');
  if ('partitionBy' in fields && 'partitionByFields' in fields)
    fail('$fill takes partitionBy or partitionByFields, but not both.');
  const keys = asArray(name, fields.partitionByFields ?? []).map((path, i) => [`key${i}`, `$${asText(name, path)}`]);
  const [methods, values]: [string, Document][][] = [[], []];
  for (const [path, spec] of Object.entries(asObject(name, fields.output))) {
    const [kind, given] = asOperation(`Each output of ${name}`, asArguments(name, spec, 'value? method?'));
    if (kind === 'value') values.push([path, { $ifNull: [`$${path}`, given] }]);
    else methods.push([path, { [lookUp(`method of ${name}`, FILL_METHODS, asText(name, given))]: `$${path}` }]);
  }
  const { partitionBy = Object.fromEntries(keys), sortBy } = fields;
  const windows = { $setWindowFields: { partitionBy, sortBy, output: Object.fromEntries(methods) } };
  return context.compilePipeline(
    [...(methods.length > 0 ? [windows] : []), { $set: Object.fromEntries(values) }],
    context.scope,
  );
};
