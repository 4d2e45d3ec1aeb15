// Actions that tell something about a query, and compute none of its rows unless its planning needs them.
import { fingerprint } from '../../core/common/fingerprint.ts';
import { defineOperator } from '../../core/driver/operator.ts';
import type { Plan } from '../../core/plan/plan.ts';
import type { Table } from '../../data/columns/types.ts';
import { Analysis } from '../analysis/analysis.ts';
import type { Origin, ScopeColumn } from '../analysis/relation.ts';
import { shapeOfRelation, type Shape } from '../analysis/shapes.ts';
import { childrenOf, type Logical } from '../logical.ts';
import { optimize } from '../optimizer/optimize.ts';
import { requestFor } from './actions.ts';

type Input = [Plan<Table>];

/** Origins are arrays here, since a long linked list would overflow the stack on its way to the kernel. */
type FlatColumn = Omit<ScopeColumn, 'origin'> & { origin: [plan: number, position: number][] };

type FlatShape = Pick<Shape, 'annotations'> & Record<'columns' | 'hidden', readonly FlatColumn[]>;

function flattened(column: ScopeColumn): FlatColumn {
  const origin: FlatColumn['origin'] = [];
  for (let step = column.origin; step; step = step.earlier) origin.push([step.plan, step.position]);
  return { ...column, origin };
}

function linked(column: FlatColumn): ScopeColumn {
  const origin = column.origin.reduceRight<Origin | undefined>(
    (earlier, [plan, position]) => ({ plan, position, earlier }),
    undefined,
  );
  return { ...column, origin };
}

export const analysePlan = defineOperator('analyse', async (job, [input]: Input) => {
  const { columns, hidden, annotations } = await shapeOfRelation(await new Analysis(job).relationOf(input));
  return { columns: columns.map(flattened), hidden: hidden.map(flattened), annotations };
});

/** Reads the result of `analysePlan`. */
export function readShape({ columns, hidden, annotations }: FlatShape): Shape {
  return { columns: columns.map(linked), hidden: hidden.map(linked), annotations };
}

export const countPartitions = defineOperator(
  'partitionCount',
  async (job, [input]: Input) => (await job.lower(input)).partitions.length,
);

/** The files under a query, also under its cached parts. */
export const inputFiles = defineOperator('inputFiles', async (job, [input]: Input) => {
  const nodes = new Set<Logical>([(await requestFor(job, input)).node]);
  for (const node of nodes)
    for (const child of node.kind === 'scan' && node.origin ? [node.origin] : childrenOf(node)) nodes.add(child);
  return [...new Set([...nodes].flatMap((node) => (node.kind === 'scan' && node.files?.names) || []))];
});

/** A key that is equal for queries that are optimised to the same steps, whatever their columns are called. */
export const semanticsOf = defineOperator('semanticHash', async (job, [input]: Input) => {
  const { node, columns } = await requestFor(job, input);
  const numbers = new Map<unknown, number>();
  const keyOf = async (value: unknown): Promise<unknown> => {
    // Awaiting unwinds the stack, which a long chain of steps would otherwise overflow.
    await Promise.resolve();
    if (typeof value !== 'object' || value === null || '$fingerprint' in value) return value;
    const { kind, id } = value as { kind?: string; id?: number };
    if (kind === 'constant' || ArrayBuffer.isView(value)) return value;
    if (kind === 'attribute') return numbers.get(id) ?? numbers.set(id, numbers.size).get(id);
    const parts: unknown[] = [];
    for (const [name, part] of Object.entries(value))
      if (part !== undefined && name !== 'site' && name !== 'place') parts.push(name, await keyOf(part));
    return fingerprint(parts);
  };
  return (await keyOf([await optimize(node, columns), columns])) as string;
});
