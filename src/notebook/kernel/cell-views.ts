import type { Plan } from '../../engine/core/plan/plan.ts';
import { ANY_VIEW, resources, type Resource } from './protocol.ts';

/** The temporary views as one cell sees them: those from above, with its own changes. It records the reads. */
export class CellViews extends Map<string, Plan> {
  readonly reads = new Set<Resource>();
  /** Undefined for a view that was dropped. */
  readonly changes = new Map<string, Plan | undefined>();

  constructor(above: CellViews[]) {
    super();
    for (const [name, plan] of above.flatMap((views) => [...views.changes])) {
      if (plan) super.set(name, plan);
      else super.delete(name);
    }
  }

  override get(name: string): Plan | undefined {
    if (!this.changes.has(name)) this.reads.add(resources.view(name));
    return super.get(name);
  }

  override entries(): MapIterator<[string, Plan]> {
    this.reads.add(ANY_VIEW);
    return super.entries();
  }

  override has(name: string): boolean {
    return this.get(name) !== undefined;
  }

  override set(name: string, plan: Plan): this {
    this.changes.set(name, plan);
    return super.set(name, plan);
  }

  override delete(name: string): boolean {
    this.changes.set(name, undefined);
    return super.delete(name);
  }
}
