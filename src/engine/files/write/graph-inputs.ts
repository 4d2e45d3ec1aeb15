import type { Table } from '../../columns/types.ts';
import type { GraphPlan } from '../../graph/operator.ts';
import { edgesTable, verticesTable } from '../../graph/tables.ts';
import type { Plan } from '../../plan/plan.ts';

/** A graph, with its vertices and its edges as tables. */
export type GraphInputs = [GraphPlan, Plan<Table>, Plan<Table>];

export function graphInputs(graph: GraphPlan): GraphInputs {
  return [graph, verticesTable([graph], undefined), edgesTable([graph], undefined)];
}
