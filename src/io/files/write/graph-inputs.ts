import type { Table } from '../../../engine/data/columns/types.ts';
import type { GraphPlan } from '../../../engine/graph/graph.ts';
import { edgesTable, verticesTable } from '../../../engine/graph/operators/tables.ts';
import type { Plan } from '../../../engine/core/plan/plan.ts';

/** A graph, with its vertices and its edges as tables. */
export type GraphInputs = [GraphPlan, Plan<Table>, Plan<Table>];

export function graphInputs(graph: GraphPlan): GraphInputs {
  return [graph, verticesTable([graph], undefined), edgesTable([graph], undefined)];
}
