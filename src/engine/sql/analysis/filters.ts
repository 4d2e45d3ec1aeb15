import { isSafe } from '../bound.ts';
import { filter } from '../logical.ts';
import { locate, siteInQuery } from '../sites.ts';
import { operandsOf, type Expression } from '../syntax/ast.ts';
import type { Environment } from './analysis.ts';
import { Binder } from './binder.ts';
import type { Relation } from './relation.ts';

export function conjunctsIn(condition: Expression): Expression[] {
  return condition.kind === 'call' && condition.name === 'and' ? condition.args.flatMap(conjunctsIn) : [condition];
}

export function hasSubquery(expression: Expression): boolean {
  return expression.kind === 'subquery' || operandsOf(expression).some(hasSubquery);
}

/** Filters the binder's plan by each part of the condition in turn. */
export async function applyCondition(binder: Binder, condition: Expression): Promise<void> {
  const conjuncts = conjunctsIn(condition);
  const applied = new Set<Expression>();
  // A subquery is joined to the rows so far, so the safe conditions that filter or join those rows are applied first.
  for (const conjunct of hasSubquery(condition) ? conjuncts.filter((part) => !hasSubquery(part)) : []) {
    const bound = await binder.bindCondition(conjunct);
    if (!isSafe(bound)) continue;
    binder.node = filter(binder.node, [bound]);
    applied.add(conjunct);
  }
  for (const conjunct of conjuncts.filter((part) => !applied.has(part))) {
    const bound = await binder.bindCondition(conjunct);
    binder.node = filter(binder.node, [bound]);
    locate(binder.node, siteInQuery(conjunct));
  }
}

export async function filtered(
  input: Relation,
  condition: Expression,
  environment: Environment,
  seesHidden: boolean,
): Promise<Relation> {
  const binder = new Binder(environment, input, { clause: 'a filter', seesHidden });
  await applyCondition(binder, condition);
  return { ...input, node: binder.node };
}
