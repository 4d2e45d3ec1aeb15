import { withSite } from '../common/errors.ts';
import type { FileRef } from '../host/host.ts';
import type { Plan } from '../plan/plan.ts';
import { blocksIn } from './dataset.ts';
import type { Job } from './job.ts';
import { lowerPlan } from './operator.ts';
import { NodePlanner } from './planner.ts';
import type { Scope } from './scope.ts';

class NodeLowering extends NodePlanner implements Job {
  get id(): number {
    return this.scope.job.id;
  }

  lower<Lowered>(plan: Plan<Lowered>): Promise<Lowered> {
    return lowerOnce(this.scope, plan);
  }

  openFile(name: string): Promise<FileRef> {
    return this.scope.job.driver.openFile(name);
  }

  callService(name: string, request: unknown): Promise<unknown> {
    return this.scope.job.driver.callService(name, request);
  }

  notify(message: string): void {
    this.scope.job.notices.add(message);
  }
}

export function lowerOnce<Lowered>(scope: Scope, plan: Plan<Lowered>): Promise<Lowered> {
  const { lowered } = scope.job;
  if (!lowered.has(plan)) lowered.set(plan, lowerNode(scope, plan));
  return lowered.get(plan) as Promise<Lowered>;
}

async function lowerNode<Lowered>(scope: Scope, plan: Plan<Lowered>): Promise<Lowered> {
  // Yielding here keeps a long chain of plans from overflowing the stack.
  await Promise.resolve();
  try {
    const value = await lowerPlan(new NodeLowering(scope, plan), plan);
    if (plan.cached) {
      const datasetKeys = new Set(blocksIn(value).map((block) => block.dataset.$fingerprint));
      scope.job.driver.store.cache(plan.id, [...datasetKeys]);
    }
    return value;
  } catch (error) {
    throw withSite(error, plan.site);
  }
}
