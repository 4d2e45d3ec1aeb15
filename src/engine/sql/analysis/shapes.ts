// Finds a DataFrame's columns as it is built, one plan node at a time, so that a chain of steps is not analysed again
// from its start for each of them.
import type { Job } from '../../core/driver/job.ts';
import type { Plan } from '../../core/plan/plan.ts';
import type { Schema } from '../../data/columns/types.ts';
import { emptyTable, localTable, range, RANGE_SCHEMA } from '../physical/local-table.ts';
import { Analysis, isRelational } from './analysis.ts';
import { newColumn, type Relation, type ScopeColumn } from './relation.ts';

/** What the steps above a plan can see of it. */
export type Shape = Omit<Relation, 'node'>;

class NeedsDriver extends Error {}

/** Lets an analysis describe stages. Whatever would run one, or read a file, throws. */
function describingJob(plan: Plan): Job {
  const describing: Partial<Record<keyof Job, unknown>> = {
    plan,
    dataset: () => ({ blocks: [] }),
    procedure: () => ({ $fingerprint: '' }),
  };
  return new Proxy(describing, {
    get(target, name: keyof Job): unknown {
      if (name in target) return target[name];
      throw new NeedsDriver();
    },
  }) as Job;
}

/** An analysis that takes each input for an empty table of its shape. */
class StepAnalysis extends Analysis {
  constructor(
    plan: Plan,
    private readonly shapeOf: (input: Plan) => Promise<Shape>,
  ) {
    super(describingJob(plan));
  }

  /** Gives new attributes each time, as the two sides of a self-join need. */
  override async relationOf(plan: Plan): Promise<Relation> {
    const { columns, hidden } = await this.shapeOf(plan);
    const attributes = new Map([...columns, ...hidden].map(({ attribute }) => [attribute.id, attribute]));
    const scan = this.scan(plan.operator, { schema: [...attributes.values()], partitions: [] });
    const renewed = new Map(Array.from(attributes.keys(), (id, i) => [id, scan.columns[i].attribute]));
    const renew = (column: ScopeColumn): ScopeColumn => ({ ...column, attribute: renewed.get(column.attribute.id)! });
    return { node: scan.node, columns: columns.map(renew), hidden: hidden.map(renew) };
  }
}

function declaredSchemaOf(plan: Plan): Schema | undefined {
  if (localTable.matches(plan)) return plan.options.schema;
  if (emptyTable.matches(plan)) return plan.options;
  return range.matches(plan) ? RANGE_SCHEMA : undefined;
}

/** The shapes of plans, each found once. */
export class Shapes {
  private readonly known = new WeakMap<Plan, Shape>();

  /** `analyseOnDriver` runs a job, which can read a file's header or a pivot's values. */
  constructor(private readonly analyseOnDriver: (plan: Plan) => Promise<Shape>) {}

  /** Throws what the plan's analysis would throw in an action. */
  async of(plan: Plan): Promise<Shape> {
    if (!this.known.has(plan)) this.known.set(plan, await this.find(plan));
    return this.known.get(plan)!;
  }

  private async find(plan: Plan): Promise<Shape> {
    const schema = declaredSchemaOf(plan);
    if (schema) {
      const { columns } = new Analysis(describingJob(plan)).scan(plan.operator, { schema, partitions: [] });
      const origin = { plan: plan.id, earlier: undefined };
      return { columns: columns.map(({ attribute }) => ({ ...newColumn(attribute), origin })), hidden: [] };
    }
    if (!isRelational(plan)) return this.analyseOnDriver(plan);
    let hasInputFailed = false;
    const inputShape = (input: Plan): Promise<Shape> =>
      this.of(input).catch((error: unknown) => {
        hasInputFailed = true;
        throw error;
      });
    try {
      const { columns, hidden } = await new StepAnalysis(plan, inputShape).expand(plan);
      return { columns, hidden };
    } catch (error) {
      if (hasInputFailed) throw error;
      // A step may need more of its inputs than their shapes, as `input_file_name` does. So the driver has the last word.
      return this.analyseOnDriver(plan);
    }
  }
}
