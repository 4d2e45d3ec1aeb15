// What the definitions of aggregate functions share.
import { isNumeric } from '../../data/columns/data-types.ts';
import type { DataType } from '../../data/columns/types.ts';
import type { Bound } from '../bound.ts';
import type { AggregateCall, Primitive } from '../logical.ts';
import type { SortKey } from '../syntax/ast.ts';
import type { Place } from '../syntax/place.ts';

/** An aggregate call that has no output attribute yet. */
export type Reduction = Omit<AggregateCall, 'attribute'> & { name: string; type: DataType };

export interface Builder {
  reduce: (primitive: Primitive, args: Bound[], type: DataType, more?: Partial<Reduction>) => Bound;
  distinct: boolean;
  ignoreNulls: boolean;
  /** The keys of WITHIN GROUP, if the call has it. */
  order: SortKey<Bound>[];
  place: Place | undefined;
}

/** Gives undefined if the arguments do not fit. */
export type AggregateFunction = (args: Bound[], builder: Builder) => Bound | undefined;

export function isSummable({ type }: Bound): boolean {
  return isNumeric(type) || type.kind === 'string' || type.kind === 'null';
}

export function unary(write: (value: Bound, builder: Builder) => Bound | false): AggregateFunction {
  return (args, builder) => (args.length === 1 && write(args[0], builder)) || undefined;
}
