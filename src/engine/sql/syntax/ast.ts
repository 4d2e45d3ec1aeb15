import { findAll } from '../../core/common/nested-values.ts';
import type { AnyFunction, Closure } from '../../data/closures/closure.ts';
import type { Annotations } from '../../data/columns/annotations.ts';
import type { DataType } from '../../data/columns/types.ts';
import type { Long, Value } from '../../data/columns/values.ts';
import type { PythonFunction } from '../../python/functions.ts';
import type { AnsiInterval } from '../values/intervals.ts';
import type { GroupingSets } from './grouping-sets.ts';
import type { Place } from './place.ts';

// What users wrote, as plain data, before any name is looked up. `F`, expression strings and SQL all give these.

export interface SortKey<E = Expression> {
  expression: E;
  descending: boolean;
  nullsFirst: boolean;
}

/** Bounds are offsets from the current row: negative before it, and infinite for UNBOUNDED. */
export interface WindowFrame {
  unit: 'rows' | 'range';
  start: number;
  end: number;
  /** If the offsets were written as intervals, their type. They then count months or microseconds. */
  interval?: AnsiInterval;
}

export interface WindowDefinition {
  partitionBy: Expression[];
  orderBy: SortKey[];
  frame?: WindowFrame;
}

/** A function, in lower case, or an operator such as `+`, `and`, `in` or `case`. */
export interface Call {
  kind: 'call';
  name: string;
  args: Expression[];
  distinct?: boolean;
  ignoreNulls?: boolean;
  /** Of `negative`: it was called by that name, and not as a sign, which shows in Spark's name for its column. */
  isByName?: boolean;
  filter?: Expression;
  withinGroup?: SortKey[];
  /** A string is the name of a window in the query's WINDOW clause. */
  over?: WindowDefinition | string;
  place?: Place;
}

/** A Python UDF, which always has a declared type. */
export interface PythonClosure {
  python: PythonFunction;
  annotations: Annotations;
  isDeterministic: boolean;
  /** The names by which its last arguments are passed. */
  keywords: string[];
}

export interface UdfDefinition {
  name: string;
  /** A function is captured when the plan is built. */
  closure: Closure | AnyFunction | PythonClosure;
  returns?: DataType;
}

export type Expression =
  | Call
  | ({ place?: Place } &
      /** A timestamp that was written with no zone has `local`, and gets its value when the plan is built. */
      (
        | { kind: 'literal'; value: Value; type: DataType; local?: Long }
        /**
         * `origin` is the id of the plan on which `col` was called. `firstOrigin` is that of the plan that made the column, by which it is
         * also found in that plan's other descendants. With `isOuter`, the column may be an outer query's.
         */
        | { kind: 'column'; path: string[]; origin?: number; firstOrigin?: number; isOuter?: boolean }
        | { kind: 'star'; qualifier: string[]; origin?: number; except?: string[] }
        | { kind: 'alias'; operand: Expression; names: string[] }
        | { kind: 'cast'; operand: Expression; target: DataType; orNull: boolean }
        | ({ kind: 'udf'; args: Expression[] } & UdfDefinition)
        | { kind: 'lambda'; parameters: string[]; body: Expression }
        /** A parameter of a lambda around it. */
        | { kind: 'variable'; name: string }
        | { kind: 'subquery'; form: 'scalar' | 'exists' | 'in'; query: Query; operands: Expression[] }
      ));

export type ExpressionOf<Kind extends Expression['kind']> = Extract<Expression, { kind: Kind }>;

export type JoinType = 'inner' | 'left' | 'right' | 'full' | 'semi' | 'anti' | 'cross';

export interface JoinCriteria {
  type: JoinType;
  on?: Expression;
  using?: string[] | 'natural';
  /** Written as a comma, which leaves the order of the joins to the planner. */
  isCommaJoin?: boolean;
  /** The right side may use the columns of the left. */
  isLateral?: boolean;
  place?: Place;
}

export interface Select {
  kind: 'select';
  items: Expression[];
  /** Written as a call after FROM, so that its one item must be a generator. */
  isTableFunction?: boolean;
  distinct?: boolean;
  from?: Query;
  where?: Expression;
  groupBy?: Expression[] | 'all';
  /** For ROLLUP, CUBE and GROUPING SETS. `groupBy` then has each key as often as it was written. */
  groupingSets?: GroupingSets;
  having?: Expression;
  windows?: { name: string; definition: WindowDefinition }[];
  orderBy?: SortKey[];
  place?: Place;
}

export type SetOperator = 'union' | 'intersect' | 'except';

/** The rows whose random draw lies from `low` up to `high`. A missing seed is chosen when the plan is built. */
export interface Draw {
  kind: 'draw';
  low: number;
  high: number;
  seed?: number;
}

export const DEFAULT_RECURSION_ROWS = 1_000_000;

/** What the query does not say is taken from the settings when the plan is built. */
export interface RecursionLimits {
  kind: 'recursion limits';
  maxLevels?: number;
  maxRows?: number;
}

/** What the name of a global temporary view begins with. */
export const GLOBAL_VIEWS = 'global_temp.';

/** The name of a view or a saved table. */
export interface Reference {
  name: string;
  /** Written `default.name`, so that it is no temporary view. */
  isSaved?: boolean;
  place?: Place;
}

export interface NamedQuery {
  kind: 'named';
  input: Query;
  name: string;
  columns?: string[];
  place?: Place;
}

/** A query, or anything else that can follow FROM. */
export type Query =
  | Select
  | NamedQuery
  | ({ place?: Place } &
      /** `input` is the view's position among the plan's inputs, set when the plan is built. Until then, `frame` may hold a DataFrame that has no name. */
      (
        | { kind: 'view'; name: string; isSaved?: boolean; frame?: object; input?: number }
        | { kind: 'cte'; name: string }
        | { kind: 'with'; name: string; definition: NamedQuery; body: Query; recursion?: RecursionLimits }
        | { kind: 'values'; rows: Expression[][] }
        | { kind: 'range'; start: number; end: number; step: number }
        | { kind: 'join'; left: Query; right: Query; criteria: JoinCriteria }
        | { kind: 'lateral'; input: Query; generator: Call; name?: string; columns: string[] }
        | { kind: 'set'; operator: SetOperator; all: boolean; left: Query; right: Query }
        | { kind: 'sort'; input: Query; keys: SortKey[] }
        | { kind: 'limit'; input: Query; count: number; offset: number }
        | { kind: 'sample'; input: Query; draw: Draw }
        | { kind: 'pivot'; input: Query; aggregates: Expression[]; column: Expression; values: Expression[] }
        | {
            kind: 'unpivot';
            input: Query;
            keepsNulls: boolean;
            labelName: string;
            valueNames: string[];
            groups: { columns: Expression[]; label?: string }[];
          }
      ));

export type QueryOf<Kind extends Query['kind']> = Extract<Query, { kind: Kind }>;

export function call(name: string, args: Expression[], place?: Place): Call {
  return { kind: 'call', name, args, place };
}

/** `left AND right` or `left OR right`, kept flat so that a long chain does not nest deeply. */
export function connect(name: 'and' | 'or', left: Expression, right: Expression, place?: Place): Call {
  const isChain = left.kind === 'call' && left.name === name;
  return call(name, [...(isChain ? left.args : [left]), right], place);
}

export function literal(value: Value, type: DataType, place?: Place): Expression {
  return { kind: 'literal', value, type, place };
}

export function ascending(expression: Expression): SortKey {
  return { expression, descending: false, nullsFirst: true };
}

export function isTimeWindow(expression: Expression): expression is Call & { name: 'window' | 'session_window' } {
  return expression.kind === 'call' && (expression.name === 'window' || expression.name === 'session_window');
}

/** The expressions directly inside one, leaving out those of a subquery. */
export function operandsOf(expression: Expression): Expression[] {
  switch (expression.kind) {
    case 'call': {
      const { args, filter, over, withinGroup = [] } = expression;
      const keys = typeof over === 'object' ? [...over.partitionBy, ...over.orderBy.map((key) => key.expression)] : [];
      return [...args, ...withinGroup.map((key) => key.expression), ...(filter ? [filter] : []), ...keys];
    }
    case 'udf':
      return expression.args;
    case 'alias':
    case 'cast':
      return [expression.operand];
    case 'lambda':
      return [expression.body];
    case 'subquery':
      return expression.operands;
    default:
      return [];
  }
}

/** Whether the query reads what WITH defined under this name. */
export function refersTo(name: string, query: Query | undefined): boolean {
  const isReference = (part: object): part is Query =>
    (part as Query).kind === 'cte' && (part as QueryOf<'cte'>).name.toLowerCase() === name.toLowerCase();
  return findAll(query, isReference).length > 0;
}
