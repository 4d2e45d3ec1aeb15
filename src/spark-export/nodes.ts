import type { Plan } from '../engine/core/plan/plan.ts';

/** Every node that `isWanted` once, each after its inputs. It does not look below any other. */
export function nodesOf(roots: readonly Plan[], isWanted: (plan: Plan) => boolean = () => true): Plan[] {
  const done = new Set<Plan>();
  const isPending = (plan: Plan): boolean => !done.has(plan) && isWanted(plan);
  const stack = roots.toReversed();
  for (let plan = stack.at(-1); plan; plan = stack.at(-1)) {
    const pending = isPending(plan) ? plan.inputs.filter(isPending) : [];
    if (pending.length > 0) stack.push(...pending.reverse());
    else if (isPending(stack.pop()!)) done.add(plan);
  }
  return [...done];
}
