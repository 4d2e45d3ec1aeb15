import type { DataFrame } from '../../../api/dataframe/dataframe.ts';
import { planOf } from '../../../api/session/plan-handle.ts';
import type { Session } from '../../../api/session/session.ts';
import type { Settings } from '../../../api/session/settings.ts';
import type { Resolved } from '../../../engine/core/driver/dataset.ts';
import type { Plan } from '../../../engine/core/plan/plan.ts';
import type { Table } from '../../../engine/data/columns/types.ts';
import { usesOuterColumns } from '../../../engine/sql/analysis/outer-plans.ts';
import { Shapes, type Shape } from '../../../engine/sql/analysis/shapes.ts';
import { analysePlan, readShape } from '../../../engine/sql/operators/inspection.ts';
import { GLOBAL_VIEWS } from '../../../engine/sql/syntax/ast.ts';
import { sparkRulesIn } from './spark-settings.ts';

/** What a session that `newSession` made has to itself. Null stands for the notebook's own session. */
export type Own = { views: Map<string, Plan>; settings: Settings } | null;

/** A further session's views, beside the global ones that all sessions share. */
class SeparateViews extends Map<string, Plan> {
  constructor(
    private readonly own: Map<string, Plan>,
    private readonly shared: Map<string, Plan>,
  ) {
    super();
    for (const [name, plan] of shared.entries()) if (name.startsWith(GLOBAL_VIEWS)) super.set(name, plan);
    for (const [name, plan] of own) super.set(name, plan);
  }

  override set(name: string, plan: Plan): this {
    this.homeOf(name).set(name, plan);
    return super.set(name, plan);
  }

  override delete(name: string): boolean {
    this.homeOf(name).delete(name);
    return super.delete(name);
  }

  private homeOf(name: string): Map<string, Plan> {
    return name.startsWith(GLOBAL_VIEWS) ? this.shared : this.own;
  }
}

/** Builds plans as PySpark does: by Spark's rules, and with their mistakes found at the call. */
export class FrameBuilder {
  private readonly shapes = new Shapes(async (plan) =>
    readShape(await this.lookUp(analysePlan([plan as Plan<Table>], null))),
  );

  constructor(readonly session: Session) {}

  /** `work` must not be asynchronous. */
  asSpark<T>(work: () => T, own: Own = null): T {
    const { session } = this;
    const { views, settings, sparkRules } = session;
    if (own) Object.assign(session, { views: new SeparateViews(own.views, views), settings: own.settings });
    session.sparkRules = sparkRulesIn(session.settings);
    try {
      return work();
    } finally {
      Object.assign(session, { views, settings, sparkRules });
    }
  }

  async build(make: () => DataFrame, own: Own = null): Promise<DataFrame> {
    const frame = this.asSpark(make, own);
    await this.check(planOf(frame));
    return frame;
  }

  /** A subquery that uses outer columns is checked later, with the query that it is put in. */
  async check(plan: Plan): Promise<void> {
    if (!usesOuterColumns(plan)) await this.shapes.of(plan);
  }

  shapeOf(frame: DataFrame): Promise<Shape> {
    return this.shapes.of(planOf(frame));
  }

  /** Runs an action for which Spark would show no job. */
  lookUp<Lowered>(action: Plan<Lowered>): Promise<Resolved<Lowered>> {
    return this.session.run({ ...action, isLookUp: true });
  }
}
