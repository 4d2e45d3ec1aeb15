import type { Model } from '../../algorithms/recommend/model/model.ts';
import type { Trainer } from '../../algorithms/recommend/model/trainers.ts';
import type { ColumnNames } from '../../algorithms/recommend/ratings/columns.ts';
import type { Table } from '../../engine/data/columns/types.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import { DataFrame } from '../dataframe/dataframe.ts';
import { planOf, sessionOf, type PlanHandle } from '../session/plan-handle.ts';

/** What a model was trained on. One that was loaded has no plan for that. */
export function trainingOf(model: PlanHandle<Model>): { data: DataFrame; columns: ColumnNames } | undefined {
  const { inputs, options } = planOf(model) as ReturnType<Trainer<unknown>>;
  if (inputs.length === 0) return undefined;
  return { data: new DataFrame(sessionOf(model), inputs[0] as Plan<Table>), columns: options.columns };
}
