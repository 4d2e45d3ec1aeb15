import type { Document } from '../backend.ts';
import { FOLDS } from './accumulators.ts';
import { fail, UnsupportedError } from './errors.ts';
import { compileExpression } from './expressions.ts';
import { compileAccumulator, groupBy } from './groups.ts';
import { asArguments, asArray, asInteger, asObject, asOperation } from './operands.ts';
import { evaluatePath, splitPath, withNested } from './paths.ts';
import type { Expression, Scope } from './scope.ts';
import { compileSort } from './sort.ts';
import type { StageOperator } from './stage.ts';
import { compare } from './values.ts';

/** Gives a value for each document of a sorted partition. */
type WindowFunction = (partition: Document[]) => unknown[];

type WindowOperator = (operand: unknown, sortPaths: string[], scope: Scope, name: string) => WindowFunction;

/** `next` gives a document's rank from its position, the rank before it, and whether it ties with that document. */
function ranking(next: (position: number, previous: number, isTie: boolean) => number): WindowOperator {
  return (operand, sortPaths, _scope, name) => {
    if (sortPaths.length !== 1 || Object.keys(asObject(name, operand)).length > 0)
      fail(`${name} takes {}, and needs a sortBy of one field.`);
    const path = splitPath(sortPaths[0]);
    return (partition) => {
      const keys = partition.map((document) => evaluatePath(document, path));
      let rank = 0;
      return keys.map((key, i) => (rank = next(i + 1, rank, i > 0 && compare(key, keys[i - 1]) === 0)));
    };
  };
}

export const WINDOW_OPERATORS: Record<string, WindowOperator> = {
  $documentNumber: ranking((position) => position),
  $rank: ranking((position, previous, isTie) => (isTie ? previous : position)),
  $denseRank: ranking((_position, previous, isTie) => (isTie ? previous : previous + 1)),
  $shift(operand, sortPaths, scope, name) {
    const fields = asArguments(name, operand, 'output by default?');
    if (sortPaths.length === 0) fail('$shift needs a sortBy.');
    const [evaluate, by] = [compileExpression(fields.output, scope), asInteger(name, fields.by)];
    const otherwise = compileExpression(fields.default ?? null, {})({});
    return (partition) =>
      partition.map((_, i) => {
        const value = partition[i + by] && evaluate(partition[i + by]);
        return value === undefined ? otherwise : value;
      });
  },
};

/** Over the window from the partition's start to `to` places after each document. */
function running(name: string, evaluate: Expression, to: number): WindowFunction {
  return (partition) => {
    const fold = FOLDS[name]();
    let next = 0;
    return partition.map((_, i) => {
      while (next <= i + to && next < partition.length) fold.add(evaluate(partition[next++]));
      return fold.result();
    });
  };
}

function compileWindowFunction(spec: Document, sortPaths: string[], scope: Scope): WindowFunction {
  const { window, ...rest } = spec;
  const [name, operand] = asOperation('An output of $setWindowFields', rest);
  if (Object.hasOwn(WINDOW_OPERATORS, name))
    return window === undefined
      ? WINDOW_OPERATORS[name](operand, sortPaths, scope, name)
      : fail(`${name} takes no window.`);
  if (name === '$mergeObjects') throw new UnsupportedError('$mergeObjects over a window');
  const accumulate = compileAccumulator(name, operand, scope);
  const { documents = ['unbounded', 'unbounded'] } = asArguments('a window', window ?? {}, 'documents?');
  const bounds = asArray('A window', documents);
  const [from, to] = bounds.map((bound, i) =>
    bound === 'unbounded' ? (i === 0 ? -Infinity : Infinity) : bound === 'current' ? 0 : asInteger('A window', bound),
  );
  if (bounds.length !== 2 || from > to) fail('A window needs a lower and an upper bound, in that order.');
  if (from === -Infinity && to === Infinity)
    return (partition) => Array<unknown>(partition.length).fill(accumulate(partition) ?? null);
  if (sortPaths.length === 0) fail('A window with bounds needs a sortBy.');
  const [foldName, input] = name === '$count' ? ['$sum', 1] : [name, operand];
  if (from === -Infinity && Object.hasOwn(FOLDS, foldName))
    return running(foldName, compileExpression(input, scope), to);
  return (partition) =>
    partition.map((_, i) => {
      const [start, end] = [Math.max(0, i + from), Math.min(partition.length, Math.max(0, i + to + 1))];
      const [first, last] =
        name === '$first'
          ? [start, Math.min(end, start + 1)]
          : name === '$last'
            ? [Math.max(start, end - 1), end]
            : [start, end];
      return accumulate(partition.slice(first, last)) ?? null;
    });
}

export const setWindowFields: StageOperator = (operand, { scope }, name) => {
  const { partitionBy, sortBy, output } = asArguments(name, operand, 'partitionBy? sortBy? output');
  const key = compileExpression(partitionBy, scope);
  const sort = sortBy === undefined ? undefined : compileSort(name, sortBy);
  const outputs = Object.entries(asObject(name, output)).map(([path, spec]) => ({
    path: splitPath(path),
    evaluate: compileWindowFunction(asObject(name, spec), Object.keys(sortBy ?? {}), scope),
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
