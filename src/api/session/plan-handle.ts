import type { Plan } from '../../engine/core/plan/plan.ts';
import type { Session } from './session.ts';

const internals = new WeakMap<PlanHandle<unknown>, { session: Session; plan: Plan }>();

/** What RDDs, DataFrames, graphs and models share: each is a plan, and holds no data. */
export abstract class PlanHandle<Lowered> {
  /** Has no value at run time. It only carries the type parameter. */
  declare protected readonly lowered?: Lowered;

  constructor(session: Session, plan: Plan<Lowered>) {
    internals.set(this, { session, plan });
    session.dial.notePlan(plan);
  }

  /** Pins the result in memory, from the next action that computes it. */
  cache(): this {
    sessionOf(this).cache(planOf(this));
    return this;
  }

  /** The same as `cache`: memory is the only storage level. */
  persist(): this {
    return this.cache();
  }

  /** Releases the result's memory. It is computed again if it is needed. */
  unpersist(): this {
    sessionOf(this).unpersist(planOf(this));
    return this;
  }
}

export function planOf<Lowered>(handle: PlanHandle<Lowered>): Plan<Lowered> {
  return internals.get(handle)!.plan as Plan<Lowered>;
}

export function sessionOf(handle: PlanHandle<unknown>): Session {
  return internals.get(handle)!.session;
}
