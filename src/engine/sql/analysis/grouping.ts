import { fingerprint } from '../../core/common/fingerprint.ts';
import { boundText, positionIn, semanticKey, rewrite, type Attribute, type Bound } from '../bound.ts';
import { asKeys, outputOf, type AggregateCall, type Logical, type NamedExpression } from '../logical.ts';
import { errorAt, type Place } from '../syntax/place.ts';
import { rewriteAggregate, type AggregateUse } from './aggregate-functions.ts';
import type { Analysis } from './analysis.ts';
import { matchingKeys } from './correlation.ts';

/** Gathers the keys and the calls of one aggregation. */
export class Grouping {
  protected readonly keys = new Map<string, NamedExpression>();
  private readonly calls = new Map<string, AggregateCall>();

  /** In a correlated subquery, `domain` has the outer values, and each of its rows is aggregated separately. */
  constructor(
    private readonly analysis: Analysis,
    private readonly domain?: Logical,
  ) {}

  /** Gives the key's column. All keys must be added before any call. */
  addKey(expression: Bound): Attribute {
    const identity = semanticKey(expression);
    if (!this.keys.has(identity)) {
      const attribute =
        expression.kind === 'attribute'
          ? expression
          : this.analysis.newAttribute(boundText(expression), expression.type);
      this.keys.set(identity, { attribute, expression });
    }
    return this.keys.get(identity)!.attribute;
  }

  hasKey(expression: Bound): boolean {
    return this.keys.has(semanticKey(expression));
  }

  /** Gives the call's result, in terms of the aggregation's columns. */
  addCall(use: AggregateUse): Bound {
    const isNullWhenEmpty = this.domain !== undefined && this.keys.size === 0;
    return rewriteAggregate(
      use,
      ({ name, type, ...call }) => {
        const identity = fingerprint([
          call.primitive,
          call.args.map(semanticKey),
          call.distinct,
          call.percentiles,
          type,
        ]);
        if (!this.calls.has(identity))
          this.calls.set(identity, { ...call, attribute: this.analysis.newAttribute(name, type) });
        return this.calls.get(identity)!.attribute;
      },
      isNullWhenEmpty,
    );
  }

  over(child: Logical): Logical {
    const [keys, calls] = [[...this.keys.values()], [...this.calls.values()]];
    if (!this.domain) return { kind: 'aggregate', child, keys, calls };
    const outerValues = outputOf(this.domain);
    if (keys.length > 0)
      return {
        kind: 'aggregate',
        child,
        keys: [...keys, ...asKeys(outerValues.filter(({ id }) => !keys.some(({ attribute }) => attribute.id === id)))],
        calls,
      };
    // Without GROUP BY, the subquery must give a row even for outer values that match nothing.
    const [copies, conditions] = matchingKeys(this.analysis, outerValues);
    return {
      kind: 'join',
      type: 'left',
      left: this.domain,
      right: { kind: 'aggregate', child, keys: copies, calls },
      conditions,
    };
  }

  /** Rewrites an expression over the input as one over `node`, which lies above the aggregation. */
  lift(expression: Bound, node: Logical, place: Place | undefined): Bound {
    return rewrite(expression, (part) => {
      if (part.kind !== 'constant' && this.hasKey(part)) return this.addKey(part);
      if (part.kind !== 'attribute' || positionIn(outputOf(node), part) >= 0) return undefined;
      throw errorAt(
        place,
        `The column "${part.name}" is neither grouped nor aggregated. Group by it, or take first(${part.name}) or another aggregate.`,
        { condition: 'MISSING_AGGREGATION' },
      );
    });
  }
}

export function distinctRows(child: Logical, columns: readonly Attribute[]): Logical {
  return columns.length > 0
    ? { kind: 'aggregate', child, keys: asKeys(columns), calls: [] }
    : { kind: 'limit', child, count: 1, offset: 0 };
}
