// The operators that place rows in partitions, or take the rows of some partitions.
import { KindlingError } from '../../core/common/errors.ts';
import { defineOperator } from '../../core/driver/operator.ts';
import type { Plan } from '../../core/plan/plan.ts';
import { sumOf } from '../../data/columns/concat.ts';
import { INT, isIntegral, typeName } from '../../data/columns/data-types.ts';
import { firstSizes } from '../../data/columns/partitioning.ts';
import type { Table } from '../../data/columns/types.ts';
import { Analysis, defineRelational } from '../analysis/analysis.ts';
import { Binder } from '../analysis/binder.ts';
import { visibleAttributes } from '../analysis/relation.ts';
import { apply, castTo } from '../analysis/typing.ts';
import { constant } from '../bound.ts';
import { toTable } from '../physical/query-execution.ts';
import type { Expression, SortKey } from '../syntax/ast.ts';

type Input = [Plan<Table>];

export const repartitionByRange = defineRelational(
  'repartitionByRange',
  1,
  async ([input], { partitions, keys }: { partitions: number | undefined; keys: SortKey[] }, environment) => {
    const binder = new Binder(environment, input, { clause: 'repartitionByRange' });
    const bound = await binder.bindSortKeys(keys);
    return { ...input, node: { kind: 'sort', child: binder.node, keys: bound, partitions } };
  },
);

/** Each row goes to the partition that `id` gives, modulo their number. Null stands for 0. */
export const repartitionById = defineRelational(
  'repartitionById',
  1,
  async ([input], { partitions, id }: { partitions: number; id: Expression }, environment) => {
    const binder = new Binder(environment, input, { clause: 'repartitionById' });
    const value = await binder.bind(id);
    if (!isIntegral(value.type))
      throw new KindlingError(`A partition's id is a whole number, but this is ${typeName(value.type)}. Cast it.`);
    const remainder = castTo(apply('pmod', [value, constant(partitions, INT)]), INT);
    const keys = [apply('coalesce', [remainder, constant(0, INT)])];
    return {
      ...input,
      node: { kind: 'repartition', child: binder.node, partitions, keys, shuffle: true, isById: true },
    };
  },
);

export const onePartition = defineOperator('partition', async (job, [input]: Input, index: number): Promise<Table> => {
  const { schema, partitions } = await job.lower(input);
  return { schema, partitions: partitions.slice(index, index + 1) };
});

/** The last rows. It computes only as many of the last partitions as it needs. */
export const lastRows = defineOperator('tail', async (job, [input]: Input, count: number): Promise<Table> => {
  const { schema, partitions } = await job.lower(input);
  const sizes = await firstSizes(job, partitions.toReversed(), Math.max(1, count));
  const last = new Analysis(job).scan('tail', { schema, partitions: partitions.slice(-sizes.length) });
  const offset = Math.max(0, sumOf(sizes) - count);
  return toTable(job, { node: { kind: 'limit', child: last.node, count, offset }, columns: visibleAttributes(last) });
});
