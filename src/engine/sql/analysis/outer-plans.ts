// A DataFrame that uses the columns of an outer query has a meaning only as that query's subquery.
import { findAll } from '../../core/common/nested-values.ts';
import type { Plan } from '../../core/plan/plan.ts';
import type { Expression } from '../syntax/ast.ts';

/** The steps that keep the rows of different outer rows apart. */
const KEEP_OUTER_ROWS = new Set(
  'select withColumns withColumnsRenamed drop alias toDF filter orderBy groupBy limit dropDuplicates'.split(' '),
);

const outerPlans = new WeakMap<Plan, boolean>();

function isOuterColumn(part: object): part is Expression {
  const expression = part as Expression;
  return expression.kind === 'column' && expression.isOuter === true;
}

/** Whether the plan, or a plan down its first inputs, names an outer column. Its subqueries do not count. */
export function usesOuterColumns(root: Plan): boolean {
  const unknown: Plan[] = [];
  let plan: Plan | undefined = root;
  for (; plan && !outerPlans.has(plan); plan = plan.inputs[0]) unknown.push(plan);
  let uses = plan !== undefined && outerPlans.get(plan)!;
  for (const step of unknown.reverse()) {
    uses ||= isExpressionStep(step) && findAll(step.options, isOuterColumn).length > 0;
    outerPlans.set(step, uses);
  }
  return uses;
}

function isExpressionStep(plan: Plan): boolean {
  return keepsOuterRows(plan) || plan.operator === 'join' || plan.operator === 'sql';
}

export function keepsOuterRows({ operator }: Plan): boolean {
  return KEEP_OUTER_ROWS.has(operator);
}
