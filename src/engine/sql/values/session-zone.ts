import type { Plan } from '../../core/plan/plan.ts';
import { UTC, zoneNamed, type Zone } from './zones.ts';

// A plan records the session's zone when it is built, and a query runs in one zone. The zone is then in the input of each
// task, and so in its key. A task makes it current, which spares every cast and text function a parameter.

export interface Zoned {
  timeZone?: string;
}

/** The zone in which a plan was built. A plan that records none, such as an action's, has that of its first input. */
export function timeZoneOf(root: Plan): string {
  for (let plan: Plan | undefined = root; plan; plan = plan.inputs[0]) {
    const timeZone = (plan.options as Zoned | null | undefined)?.timeZone;
    if (timeZone) return timeZone;
  }
  return UTC.id;
}

let current = UTC;

/** UTC outside `inSessionZone`, as while a query is analysed. So read it when a value is computed, and not before. */
export function sessionZone(): Zone {
  return current;
}

/** `work` must not be asynchronous. */
export function inSessionZone<T>(timeZone: string | undefined, work: () => T): T {
  const outer = current;
  current = zoneNamed(timeZone);
  try {
    return work();
  } finally {
    current = outer;
  }
}
