// Long runs of operators are kept shallow, since everything that reads a query, down to the browser's own copying of
// messages, recurses on the stack.
import { KindlingError } from '../../core/common/errors.ts';
import { call, type Call, type Expression, type Query, type QueryOf } from './ast.ts';
import type { Place } from './place.ts';

const MAX_SEGMENT_LENGTH = 50;
const MAX_DEPTH = 400;

function isFull(segment: Expression): boolean {
  let length = 0;
  for (let part = segment; part?.kind === 'call' && length < MAX_SEGMENT_LENGTH; part = part.args[0]) length++;
  return length === MAX_SEGMENT_LENGTH;
}

/**
 * `left` and `right` under an arithmetic operator. A long run of them becomes a call of `$chain`, whose arguments are
 * computed in turn. Each but the first starts from `$previous`, the value of the one before.
 */
export function operate(name: string, left: Expression, right: Expression, place?: Place): Call {
  const segments = left.kind === 'call' && left.name === '$chain' ? left.args : [left];
  const last = segments.at(-1)!;
  if (isFull(last)) return call('$chain', [...segments, call(name, [call('$previous', []), right], place)], place);
  const longer = call(name, [last, right], place);
  return segments.length === 1 ? longer : call('$chain', segments.with(-1, longer), place);
}

/** Regroups a long run of one kind of UNION as a balanced tree, which has the same rows in the same order. */
export function balanceUnions(query: Query): Query {
  if (query.kind !== 'set') return query;
  const run: QueryOf<'set'>[] = [];
  let first: Query = query;
  for (; first.kind === 'set' && first.operator === 'union' && first.all === query.all; first = first.left)
    run.push(first);
  if (run.length <= MAX_SEGMENT_LENGTH) return query;
  const operands = [first, ...run.reverse().map(({ right }) => right)];
  const unite = (start: number, end: number): Query => {
    const middle = (start + end) >>> 1;
    return middle === start
      ? operands[start]
      : { ...run[middle - 1], left: unite(start, middle), right: unite(middle, end) };
  };
  return unite(0, operands.length);
}

/** Refuses the expressions and queries in `value` if they are nested too deeply to be read. */
export function checkDepth(value: object): void {
  const pending: [object, number][] = [[value, 0]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [part, depth] = next;
    if (depth > MAX_DEPTH) {
      throw new KindlingError(
        `An expression or a query is nested over ${MAX_DEPTH} levels deep. Compute its parts in steps of their own. ` +
          'For many conditions, chain when(...).when(...), with one otherwise at the end.',
      );
    }
    const { kind } = part as { kind?: string };
    if (kind === 'literal') continue;
    for (const child of kind === 'udf' ? [(part as Call).args] : Object.values(part))
      if (typeof child === 'object' && child !== null) pending.push([child, depth + Number(kind !== undefined)]);
  }
}
