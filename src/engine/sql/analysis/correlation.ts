import { conjunctsOf, isVolatile, rewrite, usesOnly, type Attribute, type Bound } from '../bound.ts';
import { asComparison } from '../comparisons.ts';
import { attributesOf, outputOf, type Logical, type LogicalOf, type NamedExpression } from '../logical.ts';
import type { ExpressionOf } from '../syntax/ast.ts';
import type { Analysis } from './analysis.ts';
import type { Binder } from './binder.ts';
import { apply } from './typing.ts';

/** Grouping keys that copy these columns under new ids, and the conditions that join the copies back to them. */
export function matchingKeys(
  analysis: Analysis,
  columns: readonly Attribute[],
): [copies: NamedExpression[], conditions: Bound[]] {
  const copies = columns.map((column) => ({
    attribute: analysis.newAttribute(column.name, column.type),
    expression: column,
  }));
  return [copies, copies.map(({ attribute, expression }) => apply('<=>', [expression, attribute]))];
}

/** A subquery's rows, the conditions that join them to an outer row, and what it selects from such a pair. */
export interface DirectJoin {
  node: Logical;
  conditions: Bound[];
  values: Bound[];
}

/** Thrown to restart a subquery's analysis when it turns out to use one more outer column, or one in its FROM. */
export class NewOuterColumn extends Error {
  constructor(readonly correlation: Correlation) {
    super('A subquery uses an outer column.');
  }
}

/**
 * The outer columns that a subquery uses. Their distinct values, the domain, are joined to the subquery's own tables,
 * so that it runs once for all outer rows, and its result is joined back (Neumann and Kemper, 2015).
 */
export class Correlation {
  private readonly copies: NamedExpression[] = [];
  /** The conditions that join the subquery's rows to their outer rows. */
  readonly conditions: Bound[] = [];
  /** Absent while no outer column is used. */
  domain: Logical | undefined;
  /** Whether the domain is joined inside the subquery's FROM, since outer columns are used there. */
  reachesIntoFrom = false;

  constructor(private readonly outer: Binder) {}

  get columns(): Attribute[] {
    return attributesOf(this.copies);
  }

  /** A reference to each column of the outer query's table of this alias. */
  columnsOf(alias: string): ExpressionOf<'column'>[] {
    const columns = this.outer.input.columns.filter(({ qualifier }) => qualifier === alias.toLowerCase());
    return columns.map(({ name }) => ({ kind: 'column', path: [alias, name] }));
  }

  /**
   * A subquery that only filters and computes, as the rows of its FROM and conditions on them and the outer row. That is
   * given only where the domain would be joined by more than equalities, and so might pair with most of those rows.
   */
  asJoin(subquery: Logical, columns: Attribute[]): DirectJoin | undefined {
    const steps: LogicalOf<'filter' | 'project'>[] = [];
    let node = subquery;
    for (; node.kind === 'filter' || node.kind === 'project'; node = node.child) steps.push(node);
    if (node.kind !== 'join' || node.right !== this.domain || this.reachesIntoFrom) return undefined;
    const meanings = new Map(this.copies.map(({ attribute, expression }) => [attribute.id, expression]));
    const inline = (expression: Bound): Bound =>
      rewrite(expression, (part) => (part.kind === 'attribute' ? meanings.get(part.id) : undefined));
    const conditions: Bound[] = [];
    for (const step of steps.reverse()) {
      if (step.kind === 'filter') conditions.push(...step.conditions.flatMap(conjunctsOf).map(inline));
      else for (const { attribute, expression } of step.computed) meanings.set(attribute.id, inline(expression));
    }
    const values = columns.map(inline);
    const [own, outer] = [outputOf(node.left), this.copies.map(({ expression }) => expression as Attribute)];
    const isCheap = (condition: Bound): boolean =>
      usesOnly(condition, own) || usesOnly(condition, outer) || asComparison(condition, own, outer)?.sign === 0;
    if (conditions.every(isCheap) || [...conditions, ...values].some(isVolatile)) return undefined;
    return { node: node.left, conditions, values };
  }

  /** The outer query's value for a name, if it has one. */
  find(reference: ExpressionOf<'column'>): Promise<Bound | undefined> {
    return this.outer.findValue(reference);
  }

  /** The domain's column for an outer value. */
  import(value: Bound, reference: ExpressionOf<'column'>): Attribute {
    const column = this.outer.materialise(this.outer.lift(value, reference.place));
    const known = this.copies.find(({ expression }) => (expression as Attribute).id === column.id);
    if (known) return known.attribute;
    const [copies, conditions] = matchingKeys(this.outer.environment.analysis, [column]);
    this.copies.push(...copies);
    this.conditions.push(...conditions);
    this.domain = { kind: 'aggregate', child: this.outer.node, keys: [...this.copies], calls: [] };
    throw new NewOuterColumn(this);
  }
}
