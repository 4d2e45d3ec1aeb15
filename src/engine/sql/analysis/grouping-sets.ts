import { arrayOf, BYTE, INT, LONG } from '../../data/columns/data-types.ts';
import { boundText, constant, semanticKey, type Attribute, type Bound } from '../bound.ts';
import { extend, type NamedExpression } from '../logical.ts';
import type { GroupingSets } from '../syntax/grouping-sets.ts';
import { errorAt } from '../syntax/place.ts';
import type { AggregateUse } from './aggregate-functions.ts';
import type { Analysis } from './analysis.ts';
import type { Binder } from './binder.ts';
import { explode } from './generators.ts';
import { Grouping } from './grouping.ts';
import type { Relation } from './relation.ts';
import { apply, applyIn } from './typing.ts';

/** `grouping_id` has a bit for each. */
const MAX_KEYS = 64;

/** Gives two names for one attribute an attribute each, since a grouping set may have one without the other. */
export function withSeparateColumns(input: Relation, analysis: Analysis): Relation {
  const seen = new Set<number>();
  const copies: NamedExpression[] = [];
  const columns = input.columns.map((column) => {
    if (seen.size < seen.add(column.attribute.id).size) return column;
    const attribute = analysis.newAttribute(column.name, column.attribute.type);
    copies.push({ attribute, expression: column.attribute });
    return { ...column, attribute };
  });
  return { ...input, node: extend(input.node, copies), columns };
}

/**
 * An aggregation by several sets of keys, in one pass. Each row is copied once for each set, and grouped by the set's
 * number and by the keys, of which those that the set lacks are null.
 */
export class GroupingBySets extends Grouping {
  private readonly setNumber: Attribute;
  /** The distinct keys, by their semantic keys. */
  private readonly distinctKeys: Map<string, Bound>;
  private readonly sets: Set<string>[];

  /** Adds the copying to the plan of `below`. */
  constructor(below: Binder, keys: Bound[], sets: GroupingSets) {
    const { analysis } = below.environment;
    super(analysis);
    this.distinctKeys = new Map(keys.map((key) => [semanticKey(key), key]));
    this.sets = sets.map((set) => new Set(set.map((position) => semanticKey(keys[position]))));
    if (this.distinctKeys.size > MAX_KEYS)
      throw errorAt(undefined, `Grouping sets take up to ${MAX_KEYS} keys, but these have ${this.distinctKeys.size}.`);
    const columns = new Map(Array.from(this.distinctKeys, ([identity, key]) => [identity, below.materialise(key)]));
    const [, setNumber] = explode(below, constant([...sets.keys()], arrayOf(INT)));
    this.setNumber = this.addKey({ ...(setNumber as Attribute), name: 'grouping set' });
    for (const [identity, column] of columns) {
      const attribute = analysis.newAttribute(column.name, column.type);
      this.keys.set(identity, { attribute, expression: apply('case', [this.isGroupedBy(identity), column]) });
    }
  }

  override addCall(use: AggregateUse): Bound {
    const { name, args, place } = use;
    if (name !== 'grouping' && name !== 'grouping_id') return super.addCall(use);
    const [given, all] = [args.map(semanticKey), [...this.distinctKeys.keys()]];
    if (name === 'grouping' && given.length === 1 && all.includes(given[0]))
      return apply('case', [this.isGroupedBy(given[0]), constant(0, BYTE), constant(1, BYTE)]);
    if (name === 'grouping_id' && (given.length === 0 || given.join() === all.join())) {
      const ids = this.sets.map((set) => {
        const id = BigInt.asIntN(64, BigInt(`0b0${all.map((key) => (set.has(key) ? 0 : 1)).join('')}`));
        return Number.isSafeInteger(Number(id)) ? Number(id) : id;
      });
      return apply('[]', [constant(ids, arrayOf(LONG)), this.setNumber]);
    }
    const wanted = name === 'grouping' ? 'one of the grouping keys' : 'no arguments, or all the grouping keys in order';
    const keys = Array.from(this.distinctKeys.values(), boundText).join(', ');
    throw errorAt(place, `${name} takes ${wanted} (${keys}), but it was given (${args.map(boundText).join(', ')}).`);
  }

  private isGroupedBy(identity: string): Bound {
    const numbers = this.sets.flatMap((set, number) => (set.has(identity) ? constant(number, INT) : []));
    return applyIn([this.setNumber, ...numbers]);
  }
}
