import { PlanHandle, planOf } from '../../api/session/plan-handle.ts';
import type { Session } from '../../api/session/session.ts';
import { Planner } from '../../spark-export/planning/planner.ts';
import type { PlanningRequest } from './protocol.ts';
import type { Scopes } from './scopes.ts';

/** A variable's name wins over a view's, and an earlier one over a later. */
function namesOfPlans(scopes: Scopes): Map<number, string> {
  const { variables, views } = scopes.contents();
  const held = variables.flatMap(([name, value]) =>
    value instanceof PlanHandle ? [[name, planOf(value)] as const] : [],
  );
  return new Map([...held, ...views].map(([name, plan]) => [plan.id, name] as const).reverse());
}

/** Handles one step of an export. From the first request on, the session is a dry run and stores nothing. */
export function answerPlanning(request: PlanningRequest, session: Session, scopes: Scopes): unknown {
  const planner = session.dryRun instanceof Planner ? session.dryRun : new Planner(session);
  if (request.step === 'begin') return planner.begin(request.pass);
  return request.step === 'end' ? planner.end(request.doneCells, namesOfPlans(scopes)) : planner.translate();
}
