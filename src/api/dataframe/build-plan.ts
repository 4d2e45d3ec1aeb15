import { replaceAll } from '../../engine/core/common/nested-values.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import { captureClosure } from '../../engine/data/closures/closure.ts';
import { LONG } from '../../engine/data/columns/data-types.ts';
import type { Table } from '../../engine/data/columns/types.ts';
import type { RelationalOperator } from '../../engine/sql/analysis/analysis.ts';
import { sql } from '../../engine/sql/operators/combining.ts';
import { call, literal } from '../../engine/sql/syntax/ast.ts';
import type { Call, Draw, Expression, ExpressionOf } from '../../engine/sql/syntax/ast.ts';
import type { Query, QueryOf, RecursionLimits, UdfDefinition } from '../../engine/sql/syntax/ast.ts';
import { errorAt } from '../../engine/sql/syntax/place.ts';
import { checkDepth } from '../../engine/sql/syntax/chains.ts';
import { toInstant, zoneNamed } from '../../engine/sql/values/zones.ts';
import { planOf, type PlanHandle } from '../session/plan-handle.ts';
import type { Session } from '../session/session.ts';
import { findTable } from './catalog.ts';
import { CLOCK, readClock } from './clock.ts';

type Unresolved = Call | ExpressionOf<'udf' | 'literal'> | QueryOf<'view'> | Draw | RecursionLimits;

/** The functions that take a seed, with the number of arguments before it. */
const RANDOM = new Map(Object.entries({ rand: 0, random: 0, randn: 0, shuffle: 1, uuid: 0, randstr: 1, uniform: 2 }));

/** Ids must not repeat when a cell is run again, as other random values do. An export leaves the seed to Spark. */
function seedFor(session: Session, name: string): number {
  return name === 'uuid' && !session.dryRun ? Math.floor(Math.random() * 2 ** 53) : session.nextSeed();
}

/** The call with a seed, if it is a random one that has none. */
export function seeded(session: Session, part: Call): Call {
  const { name, args } = part;
  return args.length === RANDOM.get(name) ? { ...part, args: [...args, literal(seedFor(session, name), LONG)] } : part;
}

/** Spark reads the zone for such a call only when the query runs, so an export must name it. */
function lacksSourceZone({ name, args }: Call): boolean {
  return name === 'convert_timezone' && args.length === 2;
}

function registeredFor(session: Session, { name }: Call): UdfDefinition | undefined {
  return session.functions.get(name);
}

function needsResolving(session: Session, value: object): boolean {
  const part = value as Expression | Query | Unresolved;
  if (part.kind === 'call' && registeredFor(session, part)) return true;
  if (part.kind === 'call')
    return part.args.length === (CLOCK.has(part.name) ? 0 : RANDOM.get(part.name)) || lacksSourceZone(part);
  // Literals match too, so that the traversal does not descend into their values.
  return ['udf', 'view', 'literal', 'draw', 'recursion limits'].includes(part.kind);
}

/**
 * Builds a relational plan, and fixes what must not change from one action to the next: the views and functions
 * that it names, what its functions capture, random seeds, the time, and the settings.
 */
export function buildPlan<Options extends object>(
  session: Session,
  operator: RelationalOperator<Options>,
  ownInputs: Plan<Table>[],
  options: Options,
): Plan<Table> {
  checkDepth(options);
  const inputs = [...ownInputs];
  const now = Date.now();
  const { timeZone } = session.settings;
  const { sparkRules } = session;
  const isUnresolved = (value: object): value is Unresolved => needsResolving(session, value);
  const resolve = (part: Unresolved): unknown => {
    switch (part.kind) {
      case 'literal':
        return part.local === undefined ? part : { ...part, value: toInstant(part.local, zoneNamed(timeZone)) };
      case 'view': {
        const { frame, ...view } = part;
        return {
          ...view,
          input: inputs.push(frame ? planOf(frame as PlanHandle<Table>) : findTable(session, part)) - 1,
        };
      }
      case 'draw':
        return { ...part, seed: part.seed ?? session.nextSeed() };
      case 'recursion limits': {
        const { maxLevels, maxRows } = session.settings.recursionLimits;
        return { ...part, maxLevels: part.maxLevels ?? maxLevels, maxRows };
      }
      case 'udf': {
        const closure =
          typeof part.closure === 'function' ? captureClosure(part.closure, session.nextSeed()) : part.closure;
        return { ...part, closure, args: replaceAll(part.args, isUnresolved, resolve) };
      }
      case 'call': {
        const { name, args, distinct, filter, ignoreNulls, over, place } = part;
        const registered = registeredFor(session, part);
        if (registered && (distinct || filter || ignoreNulls || over))
          throw errorAt(place, `${name} is no aggregate, so it takes no DISTINCT, FILTER, IGNORE NULLS or OVER.`);
        if (registered) return resolve({ kind: 'udf', ...registered, args, place });
        if (lacksSourceZone(part))
          return replaceAll({ ...part, args: [call('current_timezone', []), ...args] }, isUnresolved, resolve);
        return RANDOM.has(name)
          ? replaceAll(seeded(session, part), isUnresolved, resolve)
          : readClock(part, now, timeZone);
      }
    }
  };
  const resolved = replaceAll(options, isUnresolved, resolve) as Options;
  return operator(inputs, { ...resolved, timeZone, ...(sparkRules && { sparkRules }) });
}

export function queryPlan(session: Session, query: Query): Plan<Table> {
  return buildPlan(session, sql, [], { query });
}
