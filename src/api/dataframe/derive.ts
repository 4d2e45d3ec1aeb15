import type { Table } from '../../engine/data/columns/types.ts';
import { checkArgument, is } from '../../engine/core/common/options.ts';
import type { RelationalOperator } from '../../engine/sql/analysis/analysis.ts';
import { planOf, sessionOf, type PlanHandle } from '../session/plan-handle.ts';
import { buildPlan } from './build-plan.ts';
import { DataFrame } from './dataframe.ts';

/** The DataFrame that an operator makes of `input`, and of `other` if it takes two. */
export function derive<Options>(
  input: PlanHandle<Table>,
  operator: RelationalOperator<Options>,
  options: NoInfer<Options>,
  ...other: [DataFrame] | []
): DataFrame {
  if (other.length > 0) checkArgument('The other side', other[0], is.instanceOf(DataFrame, 'a DataFrame'));
  const session = sessionOf(input);
  return new DataFrame(session, buildPlan(session, operator, [input, ...other].map(planOf), options));
}
