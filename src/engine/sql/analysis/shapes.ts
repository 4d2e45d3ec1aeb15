// Finds a DataFrame's columns as it is built, one plan node at a time, so that a chain of steps is not analysed again
// from its start for each of them.
import type { Job } from '../../core/driver/job.ts';
import type { Plan } from '../../core/plan/plan.ts';
import { NULLABLE, type Annotations } from '../../data/columns/annotations.ts';
import type { Schema } from '../../data/columns/types.ts';
import { annotateColumns } from '../nullability/plans.ts';
import { declaredAnnotationsOf, emptyTable, localTable, range, RANGE_SCHEMA } from '../physical/local-table.ts';
import { Analysis, isRelational, recordOrigin } from './analysis.ts';
import type { Relation, ScopeColumn } from './relation.ts';

/** What the steps above a plan can see of it. */
export interface Shape extends Omit<Relation, 'node'> {
  /** By the ids of the columns' attributes. */
  annotations: Record<number, Annotations>;
}

export async function shapeOfRelation({ node, columns, hidden }: Relation): Promise<Shape> {
  const known = await annotateColumns(node);
  const entries = [...columns, ...hidden].map(({ attribute: { id } }) => [id, known.get(id) ?? NULLABLE]);
  return { columns, hidden, annotations: Object.fromEntries(entries) };
}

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
    const { columns, hidden, annotations } = await this.shapeOf(plan);
    const attributes = new Map([...columns, ...hidden].map(({ attribute }) => [attribute.id, attribute]));
    const scan = this.scan(
      plan.operator,
      { schema: [...attributes.values()], partitions: [] },
      Array.from(attributes.keys(), (id) => annotations[id]),
    );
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
      const table = { schema, partitions: [] };
      const scan = new Analysis(describingJob(plan)).scan(plan.operator, table, declaredAnnotationsOf(plan));
      return shapeOfRelation(recordOrigin(scan, plan));
    }
    if (!isRelational(plan)) return this.analyseOnDriver(plan);
    let hasInputFailed = false;
    const inputShape = (input: Plan): Promise<Shape> =>
      this.of(input).catch((error: unknown) => {
        hasInputFailed = true;
        throw error;
      });
    try {
      return await shapeOfRelation(await new StepAnalysis(plan, inputShape).expand(plan));
    } catch (error) {
      if (hasInputFailed) throw error;
      // A step may need more of its inputs than their shapes, as `input_file_name` does. So the driver has the last word.
      return this.analyseOnDriver(plan);
    }
  }
}
