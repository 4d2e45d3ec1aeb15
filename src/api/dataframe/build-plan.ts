import { replaceAll } from '../../engine/core/common/nested-values.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import { captureClosure } from '../../engine/data/closures/closure.ts';
import { LONG } from '../../engine/data/columns/data-types.ts';
import type { Table } from '../../engine/data/columns/types.ts';
import type { RelationalOperator } from '../../engine/sql/analysis/analysis.ts';
import { call, literal } from '../../engine/sql/syntax/ast.ts';
import type { Call, Expression, ExpressionOf, Query } from '../../engine/sql/syntax/ast.ts';
import { toInstant, zoneNamed } from '../../engine/sql/values/zones.ts';
import type { Session } from '../session/session.ts';
import { findTable } from './catalog.ts';
import { CLOCK, readClock } from './clock.ts';

type Unresolved = Call | ExpressionOf<'udf' | 'literal'> | Extract<Query, { kind: 'view' }>;

/** The functions that take a seed, with the number of arguments before it. */
const RANDOM = new Map(Object.entries({ rand: 0, random: 0, randn: 0, shuffle: 1 }));

/** Spark reads the zone for such a call only when the query runs, so an export must name it. */
function lacksSourceZone({ name, args }: Call): boolean {
  return name === 'convert_timezone' && args.length === 2;
}

function isUnresolved(value: object): value is Unresolved {
  const part = value as Expression | Query;
  if (part.kind === 'call')
    return part.args.length === (CLOCK.has(part.name) ? 0 : RANDOM.get(part.name)) || lacksSourceZone(part);
  // Literals match too, so that the traversal does not descend into their values.
  return part.kind === 'udf' || part.kind === 'view' || part.kind === 'literal';
}

/**
 * Builds a relational plan, and fixes what must not change from one action to the next: the views that it names, what
 * its functions capture, random seeds, the time and its zone.
 */
export function buildPlan<Options extends object>(
  session: Session,
  operator: RelationalOperator<Options>,
  ownInputs: Plan<Table>[],
  options: Options,
): Plan<Table> {
  const inputs = [...ownInputs];
  const now = Date.now();
  const { timeZone } = session.settings;
  const resolve = (part: Unresolved): unknown => {
    switch (part.kind) {
      case 'literal':
        return part.local === undefined ? part : { ...part, value: toInstant(part.local, zoneNamed(timeZone)) };
      case 'view':
        return { ...part, input: inputs.push(findTable(session, part.name, part.place)) - 1 };
      case 'udf': {
        const closure =
          typeof part.closure === 'function' ? captureClosure(part.closure, session.nextSeed()) : part.closure;
        return { ...part, closure, args: replaceAll(part.args, isUnresolved, resolve) };
      }
      case 'call':
        if (lacksSourceZone(part))
          return replaceAll({ ...part, args: [call('current_timezone', []), ...part.args] }, isUnresolved, resolve);
        return RANDOM.has(part.name)
          ? replaceAll({ ...part, args: [...part.args, literal(session.nextSeed(), LONG)] }, isUnresolved, resolve)
          : readClock(part, now, timeZone);
    }
  };
  const resolved = replaceAll(options, isUnresolved, resolve) as Options;
  return operator(inputs, { ...resolved, timeZone });
}
