import { withSite, type ErrorData } from '../common/errors.ts';
import { fingerprint } from '../common/fingerprint.ts';
import type { FileRef } from '../host/host.ts';
import type { Plan } from '../plan/plan.ts';
import { blocksIn } from './dataset.ts';
import type { Job } from './job.ts';
import { lowerPlan } from './operator.ts';
import { NodePlanner } from './planner.ts';
import type { Scope } from './scope.ts';

/** The lowered value of a node that is or was cached, and what it was made from. */
interface Reusable {
  value: unknown;
  inputs: [Plan, unknown][];
  memoryBudget: number;
}

/** An entry lasts as long as its node is among the driver's recent plans. */
const reusable = new WeakMap<Plan, Reusable>();

/** The nodes that call `reuseOr`. Their values may stand for more than their data shows, such as a query's hidden columns. */
const derived = new WeakSet<Plan>();

const contents = new WeakMap<object, string>();

/** Many rounds of a loop may read one source, whose fingerprint is then taken once. */
function contentOf(value: unknown): string {
  if (!contents.has(value as object)) contents.set(value as object, fingerprint(value));
  return contents.get(value as object)!;
}

class NodeLowering extends NodePlanner implements Job {
  private readonly inputs = new Set<Plan>();

  lower<Lowered>(plan: Plan<Lowered>): Promise<Lowered> {
    this.inputs.add(plan);
    return lowerOnce(this.scope, plan);
  }

  async reuseOr<Lowered>(lower: () => Promise<Lowered>): Promise<Lowered> {
    const { plan, memoryBudget } = this;
    derived.add(plan);
    const earlier = reusable.get(plan);
    if (earlier?.memoryBudget === memoryBudget && (await this.areUnchanged(earlier.inputs))) {
      for (const [input] of earlier.inputs) this.scope.job.reusedInputs.add(input);
      return earlier.value as Lowered;
    }
    const value = await lower();
    if (!plan.cached && !earlier) return value;
    const inputs: Reusable['inputs'] = [];
    for (const input of this.inputs) inputs.push([input, await lowerOnce(this.scope, input)]);
    reusable.set(plan, { value, inputs, memoryBudget });
    return value;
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

  notifyOnce(message: string): void {
    this.scope.job.firstNotices.push({ plan: this.plan.id, message });
  }

  onFailure(learn: (error: ErrorData) => boolean | Promise<boolean>): void {
    this.scope.job.failureHandlers.push(learn);
  }

  onSuccess(report: (isReused: boolean) => void): void {
    const { job } = this.scope;
    if (!job.isQuestion) job.successHandlers.push(() => report(job.reusedInputs.has(this.plan)));
  }

  /** Sources are lowered in every job, which is how a replaced file or table is noticed. */
  private async areUnchanged(inputs: Reusable['inputs']): Promise<boolean> {
    for (const [input, before] of inputs) {
      const now = await lowerOnce(this.scope, input);
      if (now === before) continue;
      if (derived.has(input) || contentOf(now) !== contentOf(before)) return false;
      for (const { dataset } of blocksIn(now)) this.scope.job.sources.set(dataset.$fingerprint, dataset);
    }
    return true;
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
