// The operators that only `$setWindowFields` has.
import type { Document } from '../backend.ts';
import { isNumeric } from '../documents.ts';
import { unitOf } from './date-operators.ts';
import { fail, wrongValue } from './errors.ts';
import { compileExpression } from './expressions.ts';
import { asArguments, asInteger, asNumeric, asObject } from './operands.ts';
import type { Scope } from './scope.ts';
import { argumentList } from './signatures.ts';
import { compare, isNullish } from './values.ts';
import { checkSortKey, compileSortKey, compileWindow } from './window-bounds.ts';

/** Gives a value for each document of a sorted partition. */
export type WindowFunction = (partition: Document[]) => unknown[];

export interface WindowContext {
  /** Empty if there is none. */
  sortBy: Document;
  window: unknown;
  scope: Scope;
}

type WindowOperator = (operand: unknown, context: WindowContext, name: string) => WindowFunction;

/** Applies `summarize` to each document's window. Windows that are alike share one result. */
export function overWindows(
  { window, sortBy }: WindowContext,
  summarize: (partition: Document[], start: number, end: number) => unknown,
): WindowFunction {
  const boundsIn = compileWindow(window, sortBy);
  return (partition) => {
    let result: unknown;
    return boundsIn(partition).map(([start, end], i, bounds) => {
      if (start !== bounds[i - 1]?.[0] || end !== bounds[i - 1][1]) result = summarize(partition, start, end) ?? null;
      return result;
    });
  };
}

function windowless(operator: WindowOperator): WindowOperator {
  return (operand, context, name) =>
    context.window === undefined ? operator(operand, context, name) : fail(`${name} takes no window.`);
}

function checkSorted(name: string, sortBy: Document): void {
  if (Object.keys(sortBy).length === 0) fail(`${name} needs a sortBy.`);
}

/** `next` gives a document's rank from its position, the rank before it, and whether it ties with that document. */
function ranking(next: (position: number, previous: number, isTie: boolean) => number): WindowOperator {
  return windowless((operand, { sortBy }, name) => {
    if (Object.keys(asObject(name, operand)).length > 0) fail(`${name} takes {}.`);
    const keyOf = compileSortKey(name, sortBy);
    return (partition) => {
      const keys = partition.map(keyOf);
      let rank = 0;
      return keys.map((key, i) => (rank = next(i + 1, rank, i > 0 && compare(key, keys[i - 1]) === 0)));
    };
  });
}

/** `lost` is the number of degrees of freedom that the means take. */
function covariance(lost: number): WindowOperator {
  return (operand, context, name) => {
    const evaluate = compileExpression(argumentList(name, operand, 2), context.scope);
    return overWindows(context, (partition, start, end) => {
      let [count, meanX, meanY, products] = [0, 0, 0, 0];
      for (const document of partition.slice(start, end)) {
        const pair = evaluate(document) as unknown[];
        if (!pair.every(isNumeric)) continue;
        const [x, y] = pair.map(Number);
        const delta = x - meanX;
        meanX += delta / ++count;
        meanY += (y - meanY) / count;
        products += delta * (y - meanY);
      }
      return count > lost ? products / (count - lost) : null;
    });
  };
}

type Point = { x: number; y: number };

/** Takes `input` as a function of the sort key. `apply` is also given the length of the unit, in the key's terms. */
function ofCurve(
  apply: (pointAt: (position: number) => Point, start: number, end: number, unit: number) => unknown,
): WindowOperator {
  return (operand, context, name) => {
    const { input, unit } = asArguments(name, operand, 'input unit?');
    const [keyOf, evaluate] = [compileSortKey(name, context.sortBy), compileExpression(input, context.scope)];
    const length =
      unit === undefined ? 1 : (unitOf(name, unit).ms ?? wrongValue(name, 'a unit of a week or less', unit));
    const pointOf = (document: Document): Point => ({
      x: Number(checkSortKey(name, keyOf(document), unit)),
      y: Number(asNumeric(name, evaluate(document))),
    });
    return overWindows(context, (partition, start, end) =>
      start < end ? apply((position) => pointOf(partition[position]), start, end, length) : null,
    );
  };
}

const derivative = ofCurve((pointAt, start, end, unit) => {
  const [first, last] = [pointAt(start), pointAt(end - 1)];
  return first.x === last.x ? null : ((last.y - first.y) / (last.x - first.x)) * unit;
});

export const WINDOW_OPERATORS: Record<string, WindowOperator> = {
  $documentNumber: ranking((position) => position),
  $rank: ranking((position, previous, isTie) => (isTie ? previous : position)),
  $denseRank: ranking((_position, previous, isTie) => (isTie ? previous : previous + 1)),
  $shift: windowless((operand, { sortBy, scope }, name) => {
    const fields = asArguments(name, operand, 'output by default?');
    checkSorted(name, sortBy);
    const [evaluate, by] = [compileExpression(fields.output, scope), asInteger(name, fields.by)];
    const otherwise = compileExpression(fields.default ?? null, {})({});
    return (partition) =>
      partition.map((_, i) => {
        const value = partition[i + by] && evaluate(partition[i + by]);
        return value === undefined ? otherwise : value;
      });
  }),
  $locf: windowless((operand, { scope }) => {
    const evaluate = compileExpression(operand, scope);
    return (partition) => {
      let last: unknown = null;
      return partition.map((document) => (last = evaluate(document) ?? last));
    };
  }),
  $linearFill: windowless((operand, { sortBy, scope }, name) => {
    const [keyOf, evaluate] = [compileSortKey(name, sortBy), compileExpression(operand, scope)];
    return (partition) => {
      const keys = partition.map(keyOf);
      const xs = keys.map((key) =>
        Number(keys[0] instanceof Date && key instanceof Date ? key : asNumeric(`The sortBy of ${name}`, key)),
      );
      if (xs.some((x, i) => x === xs[i - 1])) fail(`${name} needs a sortBy whose values do not repeat.`);
      const values = partition.map((document) => evaluate(document) ?? null);
      let known = -1;
      values.forEach((value, i) => {
        if (isNullish(value)) return;
        const [y0, y1] = [Number(values[known]), Number(asNumeric(name, value))];
        for (let gap = known + 1; known >= 0 && gap < i; gap++)
          values[gap] = y0 + ((y1 - y0) / (xs[i] - xs[known])) * (xs[gap] - xs[known]);
        known = i;
      });
      return values;
    };
  }),
  $expMovingAvg: windowless((operand, { sortBy, scope }, name) => {
    const { input, N, alpha } = asArguments(name, operand, 'input N? alpha?');
    checkSorted(name, sortBy);
    if ((N === undefined) === (alpha === undefined)) fail(`${name} needs either N or alpha.`);
    const weight = N === undefined ? Number(asNumeric(name, alpha)) : 2 / (asInteger(`The N of ${name}`, N, 1) + 1);
    if (N === undefined && !(weight > 0 && weight < 1)) wrongValue(name, 'an alpha between 0 and 1', alpha);
    const evaluate = compileExpression(input, scope);
    return (partition) => {
      let mean: number | null = null;
      return partition.map((document) => {
        const value = evaluate(document);
        if (isNumeric(value)) mean = mean === null ? Number(value) : Number(value) * weight + mean * (1 - weight);
        return mean;
      });
    };
  }),
  $covariancePop: covariance(0),
  $covarianceSamp: covariance(1),
  $derivative: (operand, context, name) =>
    context.window === undefined ? fail(`${name} needs a window.`) : derivative(operand, context, name),
  $integral: ofCurve((pointAt, start, end, unit) => {
    let [area, previous] = [0, pointAt(start)];
    for (let i = start + 1; i < end; i++) {
      const point = pointAt(i);
      area += ((point.y + previous.y) * (point.x - previous.x)) / 2;
      previous = point;
    }
    return area / unit;
  }),
};
