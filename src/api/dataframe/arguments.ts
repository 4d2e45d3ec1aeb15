import { KindlingError, suggest } from '../../engine/core/common/errors.ts';
import { checkArgument, checkOptions, describeValue, is } from '../../engine/core/common/options.ts';
import type { AnyFunction } from '../../engine/data/closures/closure.ts';
import { isPlainObject } from '../../engine/data/columns/data-types.ts';
import type { Sampling } from '../../engine/sql/logical.ts';
import { call } from '../../engine/sql/syntax/ast.ts';
import type { Expression, ExpressionOf, JoinCriteria, JoinType } from '../../engine/sql/syntax/ast.ts';
import { parseExpressionText } from '../../engine/sql/syntax/parse.ts';
import type { Session } from '../session/session.ts';
import { Column, type ColumnOrName } from './column/column.ts';
import { columnReference, expressionOf, here } from './column/expressions.ts';

// Validates the arguments of DataFrame's methods.

export const NAMES = is.arrayOf(is.text);

export function conditionOf(condition: unknown): Expression {
  if (typeof condition === 'string') return parseExpressionText(condition);
  if (condition instanceof Column) return expressionOf(condition);
  if (typeof condition === 'function') {
    return {
      kind: 'udf',
      name: condition.name || 'predicate',
      closure: condition as AnyFunction,
      args: [call('struct', [columnReference('*')])],
      place: here(),
    };
  }
  throw new KindlingError(
    `A condition is text such as 'a > 1', a column such as F.col('a').equalTo(1), or a function of the row, but it is ${describeValue(condition)}.`,
  );
}

export function aliasOf(name: string, column: unknown): ExpressionOf<'alias'> {
  checkArgument('The name of a column', name, is.text);
  return { kind: 'alias', operand: expressionOf(column), names: [name], place: here() };
}

export function entriesOf<T>(what: string, record: Record<string, T>): [string, T][] {
  checkArgument(what, record, { expected: 'an object with a key for each column', accepts: isPlainObject });
  return Object.entries(record);
}

const JOIN_TYPES = {
  inner: 'inner',
  cross: 'cross',
  left: 'left',
  left_outer: 'left',
  right: 'right',
  right_outer: 'right',
  full: 'full',
  outer: 'full',
  full_outer: 'full',
  semi: 'semi',
  left_semi: 'semi',
  anti: 'anti',
  left_anti: 'anti',
} satisfies Record<string, JoinType>;

export type JoinTypeName = keyof typeof JOIN_TYPES;

export function joinCriteria(on: unknown, how: string): JoinCriteria {
  checkArgument('The type of a join', how, is.text);
  const normalize = (name: string): string => name.toLowerCase().replace('_', '');
  const type = Object.entries(JOIN_TYPES).find(([name]) => normalize(name) === normalize(how))?.[1];
  if (!type) throw new KindlingError(`There is no join type "${how}". ${suggest(how, Object.keys(JOIN_TYPES))}`);
  if (on === undefined) return { type };
  if (on instanceof Column) return { type, on: expressionOf(on) };
  const using = [on].flat();
  if (using.length > 0 && NAMES.accepts(using)) return { type, using: using as string[] };
  throw new KindlingError(
    `A join is on a column's name, an array of names, or a condition such as F.expr('a.id = b.id'), but it is on ${describeValue(on)}.`,
  );
}

export interface SplitOptions {
  /** The same seed draws the same rows. By default it comes from the cell, so a rerun repeats. */
  seed?: number;
  /** Draws whole keys instead of rows: all the rows of a user, say, or none. */
  by?: ColumnOrName | readonly ColumnOrName[];
}

export interface SampleOptions extends SplitOptions {
  /** A row may be drawn several times, and the fraction may exceed 1. */
  withReplacement?: boolean;
  /** Draws the fraction, rounded up, from each group of rows that agree in these columns. The rows come group by group. */
  stratify?: ColumnOrName | readonly ColumnOrName[];
}

const KEY = is.either(is.text, is.instanceOf(Column, 'a column'));
const SPLIT_RULES = { seed: is.integer(), by: is.either(KEY, is.arrayOf(KEY)) };
const MAX_COPIES = 100;

export interface Draw {
  by: Expression[];
  sampling: Sampling;
}

function drawsOf(
  session: Session,
  { seed = session.nextSeed(), by = [], withReplacement = false }: SampleOptions,
  bounds: number[],
): Draw[] {
  const keys = [by].flat().map(expressionOf);
  return bounds.slice(1).map((high, i) => ({ by: keys, sampling: { low: bounds[i], high, seed, withReplacement } }));
}

export function sampleDraw(session: Session, fraction: number, options: SampleOptions | number): Draw {
  const checked = checkOptions('sample', typeof options === 'number' ? { seed: options } : options, {
    ...SPLIT_RULES,
    withReplacement: is.boolean,
    stratify: SPLIT_RULES.by,
  });
  if (checked.stratify && (checked.by || checked.withReplacement)) {
    throw new KindlingError('The option stratify of sample goes with neither by nor withReplacement. Leave one out.');
  }
  checkArgument('The fraction given to sample', fraction, is.number(0, checked.withReplacement ? MAX_COPIES : 1));
  return drawsOf(session, checked, [0, fraction])[0];
}

export function splitDraws(session: Session, weights: readonly number[], options: SplitOptions | number): Draw[] {
  const bounds = splitBounds(weights);
  const checked = checkOptions('randomSplit', typeof options === 'number' ? { seed: options } : options, SPLIT_RULES);
  return drawsOf(session, checked, bounds);
}

/** For `randomSplit`: the bounds of adjacent ranges from 0 to exactly 1, sized in proportion to the weights. */
export function splitBounds(weights: readonly number[]): number[] {
  checkArgument('The weights given to randomSplit', weights, is.arrayOf(is.number(0, Number.MAX_SAFE_INTEGER)));
  let total = 0;
  const ends = weights.map((weight) => (total += weight));
  if (total === 0) throw new KindlingError('randomSplit needs a weight above 0, as in randomSplit([0.8, 0.2]).');
  return [0, ...ends.map((end) => end / total)];
}
