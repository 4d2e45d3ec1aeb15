import { anyOf, NOT_NULL, NULLABLE, partOf, type Annotations } from '../../data/columns/annotations.ts';
import type { Attribute } from '../bound.ts';
import type { AggregateCall, Logical, LogicalOf, WindowCall } from '../logical.ts';
import { annotate, entryOf, type Known } from './expressions.ts';

function orNull(annotations: Annotations): Annotations {
  return { ...annotations, isNullable: true };
}

/** Over a window, a count or a list of no rows is null here, and a `coalesce` above it supplies the 0 or the empty list. */
function ofAggregate({ primitive, args }: AggregateCall, known: Known): Annotations {
  if (primitive === 'count') return NOT_NULL;
  if (primitive === 'collect')
    return { isNullable: false, parts: [{ isNullable: false, parts: annotate(args[0], known).parts }] };
  const picksValue = ['min_by', 'max_by', 'first', 'last'].includes(primitive);
  return picksValue ? { isNullable: true, parts: annotate(args[0], known).parts } : NULLABLE;
}

function ofWindowCall(call: WindowCall, known: Known): Annotations {
  switch (call.kind) {
    case 'ranking':
      return NOT_NULL;
    case 'offset':
      return anyOf([call.args[0], call.args[2]].map((arg) => annotate(arg, known)));
    case 'nth':
      return { isNullable: true, parts: annotate(call.args[0], known).parts };
    case 'aggregate':
      return orNull(ofAggregate(call, known));
  }
}

async function ofScan({ origin, columns, annotations = [] }: LogicalOf<'scan'>): Promise<Known> {
  if (origin) return annotateColumns(origin);
  return new Map(columns.map(({ attribute, position }) => [attribute.id, annotations[position] ?? NULLABLE]));
}

async function ofJoin({ type, left, right }: LogicalOf<'join'>): Promise<Known> {
  const sides = [
    [await annotateColumns(left), type === 'right' || type === 'full'],
    [await annotateColumns(right), type !== 'right' && type !== 'inner'],
  ] as const;
  const known: Known = new Map();
  // A correlated subquery has some of the outer query's columns, so a column may be on both sides.
  for (const [side, isPadded] of sides) {
    for (const [id, annotations] of side) {
      const own = isPadded ? orNull(annotations) : annotations;
      known.set(id, known.has(id) ? anyOf([known.get(id)!, own]) : own);
    }
  }
  return known;
}

async function ofUnion({ inputs, columns }: LogicalOf<'union'>): Promise<Known> {
  const sides: Annotations[][] = [];
  for (const input of inputs) {
    const known = await annotateColumns(input.node);
    sides.push(input.columns.map((column) => annotate(column, known)));
  }
  // As in Spark, the first side gives the metadata.
  return new Map(columns.map(({ id }, i) => [id, { ...sides[0][i], ...anyOf(sides.map((side) => side[i])) }]));
}

function added(node: Extract<Logical, { child: Logical }>, known: Known): [Attribute, Annotations][] {
  switch (node.kind) {
    case 'project':
      return node.computed.map(({ attribute, expression }) => [attribute, annotate(expression, known)]);
    case 'aggregate':
      return [
        ...node.keys.map(({ attribute, expression }): [Attribute, Annotations] => [
          attribute,
          annotate(expression, known),
        ]),
        ...node.calls.map((call): [Attribute, Annotations] => [call.attribute, ofAggregate(call, known)]),
      ];
    case 'window':
      return node.calls.map((call) => [call.attribute, ofWindowCall(call, known)]);
    case 'explode': {
      const list = annotate(node.list, known);
      const element = node.list.type.kind === 'map' ? entryOf(list) : partOf(list, 0);
      return [
        [node.position, node.outer ? NULLABLE : NOT_NULL],
        [node.element, node.outer ? orNull(element) : element],
      ];
    }
    default:
      return [];
  }
}

/** What Spark's schema would say of each of a plan's columns. A column that is left out may be null. */
export async function annotateColumns(node: Logical): Promise<Known> {
  // Awaiting unwinds the stack, which a long chain of steps would otherwise overflow.
  await Promise.resolve();
  if (node.kind === 'scan') return ofScan(node);
  if (node.kind === 'join') return ofJoin(node);
  if (node.kind === 'union') return ofUnion(node);
  const known = await annotateColumns(node.child);
  for (const [{ id }, annotations] of added(node, known)) known.set(id, annotations);
  return known;
}
