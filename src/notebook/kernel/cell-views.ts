import type { Plan } from '../../engine/core/plan/plan.ts';

/** The temporary views as one cell sees them: those from above, with its own changes. It notes what the cell uses. */
export class CellViews extends Map<string, Plan> {
  readonly namesRead = new Set<string>();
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
    if (!this.changes.has(name)) this.namesRead.add(name);
    return super.get(name);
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
