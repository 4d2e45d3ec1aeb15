import type { Plan } from '../plan/plan.ts';
import type { FlatPlan } from '../plan/traversal.ts';

/** Enough for a loop that runs several unrelated actions in each round. */
const MAX_PLANS = 8;

/**
 * Rebuilds the plans that jobs arrive with. A node that a recent job also had is the same object again, unless it or
 * a node below it has since been cached. So what was worked out for that node can be found and used again.
 */
export class RecentPlans {
  /** The nodes of each plan by identity, the newest plan first. Only plans with a cached node are kept. */
  private plans: Map<string, Plan>[] = [];

  /** Gives undefined if an abridged node has been forgotten. */
  unflatten(flat: FlatPlan): Plan | undefined {
    const nodes: Plan[] = [];
    const byIdentity = new Map<string, Plan>();
    for (const node of flat) {
      const [identity, cached, ...positions] = Array.isArray(node)
        ? node
        : [node.identity, node.cached, ...node.inputs];
      const earlier = this.plans.find((recent) => recent.has(identity))?.get(identity);
      const fields = Array.isArray(node) ? earlier : node;
      if (!fields) return undefined;
      const inputs = positions.map((position) => nodes[position]);
      const isSame = earlier?.cached === cached && earlier.inputs.every((input, i) => input === inputs[i]);
      const plan = isSame ? earlier : { ...fields, cached, inputs };
      nodes.push(plan);
      byIdentity.set(identity, plan);
    }
    if (nodes.some(({ cached }) => cached)) this.plans = [byIdentity, ...this.plans].slice(0, MAX_PLANS);
    return nodes[nodes.length - 1];
  }

  /** The node stays the same object, so that the cached nodes above it keep their blocks. */
  unpersist(planId: number): void {
    for (const plan of this.plans) for (const node of plan.values()) if (node.id === planId) node.cached = false;
    this.plans = this.plans.filter((plan) => [...plan.values()].some(({ cached }) => cached));
  }

  clear(): void {
    this.plans = [];
  }
}
