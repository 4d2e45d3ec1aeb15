import { replaceAll } from '../../engine/core/common/nested-values.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import { captureClosure } from '../../engine/data/closures/closure.ts';
import { DATE, LONG, TIMESTAMP } from '../../engine/data/columns/data-types.ts';
import type { Table } from '../../engine/data/columns/types.ts';
import { MILLIS_PER_DAY, millisToMicros } from '../../engine/data/columns/values.ts';
import type { RelationalOperator } from '../../engine/sql/analysis/analysis.ts';
import { literal, type Call, type Expression, type ExpressionOf, type Query } from '../../engine/sql/syntax/ast.ts';
import type { Session } from '../session/session.ts';
import { findTable } from './catalog.ts';

type Unresolved = Call | ExpressionOf<'udf' | 'literal'> | Extract<Query, { kind: 'view' }>;

const RANDOM = ['rand', 'random', 'randn'];
const CLOCK = ['current_date', 'curdate', 'current_timestamp', 'now', 'unix_timestamp'];

function isUnresolved(value: object): value is Unresolved {
  const part = value as Expression | Query;
  if (part.kind === 'call') return part.args.length === 0 && (RANDOM.includes(part.name) || CLOCK.includes(part.name));
  // Literals match too, so that the traversal does not descend into their values.
  return part.kind === 'udf' || part.kind === 'view' || part.kind === 'literal';
}

function readClock({ name, place }: Call, now: number): Expression {
  const operand = name.endsWith('date')
    ? literal(Math.floor(now / MILLIS_PER_DAY), DATE)
    : name === 'unix_timestamp'
      ? literal(Math.floor(now / 1000), LONG)
      : literal(millisToMicros(now), TIMESTAMP);
  return { kind: 'alias', operand, names: [`${name}()`], place };
}

/**
 * Builds a relational plan, and fixes what must not change from one action to the next: the views that it names, what
 * its functions capture, random seeds and the time.
 */
export function buildPlan<Options>(
  session: Session,
  operator: RelationalOperator<Options>,
  ownInputs: Plan<Table>[],
  options: Options,
): Plan<Table> {
  const inputs = [...ownInputs];
  const now = Date.now();
  const resolve = (part: Unresolved): unknown => {
    switch (part.kind) {
      case 'literal':
        return part;
      case 'view':
        return { ...part, input: inputs.push(findTable(session, part.name, part.place)) - 1 };
      case 'udf': {
        const closure =
          typeof part.closure === 'function' ? captureClosure(part.closure, session.nextSeed()) : part.closure;
        return { ...part, closure, args: replaceAll(part.args, isUnresolved, resolve) };
      }
      case 'call':
        return RANDOM.includes(part.name)
          ? { ...part, args: [literal(session.nextSeed(), LONG)] }
          : readClock(part, now);
    }
  };
  const resolved = replaceAll(options, isUnresolved, resolve) as Options;
  return operator(inputs, resolved);
}
