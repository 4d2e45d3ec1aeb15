import type { Table } from '../data/columns/types.ts';
import type { Retention } from '../core/driver/dataset.ts';
import type { Planner } from '../core/driver/job.ts';
import type { Attribute } from './bound.ts';
import type { Logical } from './logical.ts';
import { explanationOf, type Explanation } from './physical/explain.ts';
import { projected, type Physical } from './physical/physical.ts';
import { PhysicalPlanner } from './physical/planner.ts';
import { StageBuilder } from './physical/stages.ts';
import { pruneColumns } from './rules/prune-columns.ts';
import { rearrange } from './rules/rearrange.ts';

/** A logical plan, and the columns that are wanted of it, each under its name in the result. */
export interface Request {
  node: Logical;
  columns: Attribute[];
  /** Whether the rows are only wanted to find a type or to be browsed, so that the user's functions must not print or count. */
  isRehearsal?: boolean;
  /** Of the result. By default it lasts as long as the job. */
  retention?: Retention;
}

async function plan(planner: Planner, { node, columns }: Request): Promise<[Logical, Physical]> {
  const optimised = pruneColumns(rearrange(node), columns);
  return [optimised, projected(await new PhysicalPlanner(planner).plan(optimised), columns)];
}

export async function toTable(planner: Planner, request: Request): Promise<Table> {
  const [, physical] = await plan(planner, request);
  const schema = request.columns.map(({ name, type }) => ({ name, type }));
  return {
    schema,
    partitions: await new StageBuilder(planner, request.isRehearsal ?? false).blocksOf(physical, request.retention),
  };
}

export async function explain(planner: Planner, request: Request): Promise<Explanation> {
  return explanationOf(...(await plan(planner, request)));
}
