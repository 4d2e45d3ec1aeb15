import { readGraph } from '../../io/files/graphs/read-graph.ts';
import { readRatings } from '../../io/files/read-ratings.ts';
import { readTable } from '../../io/files/read-table.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import { textFile } from '../../engine/rdd/sources.ts';
import { openTable } from '../../io/tables/open.ts';
import type { SourceName } from './setting.ts';

/** The file or saved table that a plan node reads, if it is a reader. */
export function sourceReadBy(plan: Plan): SourceName | undefined {
  const readsFile = [readTable, readRatings, readGraph, textFile].some((reader) => reader.matches(plan));
  if (!readsFile && !openTable.matches(plan)) return undefined;
  return { kind: readsFile ? 'file' : 'table', name: (plan.options as { name: string }).name };
}

/** A plan's nodes, inputs first. */
export function nodesOf(root: Plan): Plan[] {
  const ordered = new Set<Plan>();
  const stack = [root];
  for (let plan = stack.at(-1); plan; plan = stack.at(-1)) {
    const unvisited = plan.inputs.filter((input) => !ordered.has(input));
    for (const input of unvisited) stack.push(input);
    if (unvisited.length === 0) ordered.add(stack.pop()!);
  }
  return [...ordered];
}

/** A copy of the plan, in which `change` has seen every node after its inputs. Ids stay, since columns and pins refer to them. */
export async function mapPlan(root: Plan, change: (copy: Plan, original: Plan) => Plan | Promise<Plan>): Promise<Plan> {
  const copies = new Map<Plan, Plan>();
  for (const plan of nodesOf(root)) {
    copies.set(plan, await change({ ...plan, inputs: plan.inputs.map((input) => copies.get(input)!) }, plan));
  }
  return copies.get(root)!;
}
