import type { Plan } from '../../engine/plan/plan.ts';
import type { RddOptions } from '../../engine/rdd/lowered.ts';

/** A lineage that is used twice at each of many steps has exponentially many paths. */
const MOST_LINES = 200;

const SHUFFLES = ['rdd.byKey', 'rdd.repartition', 'rdd.sortByKey'];

function methodOf(plan: Plan): string {
  return plan.operator.startsWith('rdd.') ? (plan.options as RddOptions).method : 'DataFrame';
}

/** Whether the two operators came from one call, such as the cogroup and the pairing that make up a join. */
function isSameCall(plan: Plan, input: Plan): boolean {
  const isHelper = plan.operator === 'rdd.reshape' || input.operator !== plan.operator;
  return isHelper && methodOf(plan) === methodOf(input) && plan.site?.line === input.site?.line && !input.cached;
}

/** One line for each call, newest first. The inputs of a shuffle are indented, and start with `+-`. */
export function describeLineage(root: Plan): string {
  const lines: string[] = [];
  const stack = [{ plan: root, depth: 0, startsStage: false, isShown: false }];
  for (let entry = stack.pop(); entry; entry = stack.pop()) {
    if (lines.length >= MOST_LINES) return [...lines, '…'].join('\n');
    const { plan, depth, startsStage, isShown } = entry;
    if (!isShown) {
      const indent = startsStage ? `${'   '.repeat(depth - 1)}+- ` : '   '.repeat(depth);
      lines.push(
        `${indent}${methodOf(plan)}${plan.site ? ` at line ${plan.site.line}` : ''}${plan.cached ? ' [cached]' : ''}`,
      );
    }
    const shuffles = SHUFFLES.includes(plan.operator);
    for (const input of plan.operator.startsWith('rdd.') ? plan.inputs.toReversed() : []) {
      const isInner = isSameCall(plan, input);
      const crossed = shuffles || (isShown && startsStage);
      stack.push({ plan: input, depth: depth + Number(shuffles), startsStage: crossed, isShown: isInner });
    }
  }
  return lines.join('\n');
}
