import type { Job } from '../../../engine/core/driver/job.ts';
import type { Plan } from '../../../engine/core/plan/plan.ts';
import type { Schema } from '../../../engine/data/columns/types.ts';
import { Analysis, type AnalysisObserver } from '../../../engine/sql/analysis/analysis.ts';
import { aliased, type Relation, type ScopeColumn } from '../../../engine/sql/analysis/relation.ts';
import type { Attribute, Bound } from '../../../engine/sql/bound.ts';
import type { Call, Expression, Query } from '../../../engine/sql/syntax/ast.ts';
import { errorAt } from '../../../engine/sql/syntax/place.ts';

/** What Kindling's analyser bound the expressions and queries of one plan node to. */
export class Bindings implements AnalysisObserver {
  readonly expressions = new Map<Expression, { bound: Bound; input: Relation }>();
  readonly queries = new Map<Query, Relation>();

  expression(expression: Expression, bound: Bound, input: Relation): void {
    // A grouping key is bound a second time, to its output column. Keep the first binding, which has its inputs.
    if (!this.expressions.has(expression)) this.expressions.set(expression, { bound, input });
  }

  call({ name, place }: Call): void {
    if (name !== 'input_file_name') return;
    throw errorAt(
      place,
      'input_file_name() would give other names in Spark, where it is a full URI. Read each file by itself, and add its name with F.lit.',
    );
  }

  query(query: Query, relation: Relation): void {
    this.queries.set(query, relation);
  }
}

/** The columns of each DataFrame, found one plan node at a time, with no rows computed. */
export class Catalog {
  private readonly relations = new Map<Plan, Relation>();
  private readonly ids: Analysis;

  constructor(private readonly job: Job) {
    this.ids = new Analysis(job);
  }

  /** Returns new attributes each time, as the two sides of a self-join need. */
  relationOf(plan: Plan): Relation {
    const { columns, hidden } = this.relations.get(plan)!;
    const renewed = new Map<number, Attribute>();
    const renew = (column: ScopeColumn): ScopeColumn => {
      const { id, name, type } = column.attribute;
      const attribute = renewed.get(id) ?? this.ids.newAttribute(name, type);
      renewed.set(id, attribute);
      return { ...column, attribute };
    };
    const relation = { columns: columns.map(renew), hidden: hidden.map(renew) };
    const scanned = Array.from(renewed.values(), (attribute, position) => ({ attribute, position }));
    const table = { schema: [...renewed.values()], partitions: [] };
    return { ...relation, node: { kind: 'scan', name: plan.operator, table, columns: scanned } };
  }

  schemaOf(plan: Plan): Schema {
    return this.relations.get(plan)!.columns.map(({ name, attribute }) => ({ name, type: attribute.type }));
  }

  addSource(plan: Plan, schema: Schema): void {
    const relation = this.ids.scan(plan.operator, { schema, partitions: [] });
    const columns = relation.columns.map((column, position) => ({
      ...column,
      origin: { plan: plan.id, position, earlier: undefined },
    }));
    this.relations.set(plan, { ...relation, columns });
  }

  /** `aliases` are given to the inputs, by position. With `readsRows`, the columns depend on the inputs' rows. */
  async analyse(plan: Plan, aliases: (string | undefined)[], readsRows: boolean): Promise<Bindings> {
    const bindings = new Bindings();
    const analysis = this.newAnalysis(bindings);
    let position = 0;
    if (!readsRows) {
      analysis.relationOf = async (input) => {
        const alias = aliases[position++];
        return alias ? aliased(this.relationOf(input), alias) : this.relationOf(input);
      };
    }
    this.relations.set(plan, await analysis.expand(plan));
    return bindings;
  }

  private newAnalysis(observer: AnalysisObserver): Analysis {
    return Object.assign(new Analysis(this.job, observer), { newId: () => this.ids.newId() });
  }
}
