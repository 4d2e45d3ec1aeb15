import type { Plan } from '../../engine/core/plan/plan.ts';

/** Stands between the cells and the engine while a notebook is planned for export, so that nothing is stored. */
export interface DryRun {
  /** Gives an action's result, for which it may call `run`. */
  act(action: Plan, run: (plan: Plan) => Promise<unknown>): Promise<unknown>;
  /** Takes a writer's plan in place of running it. */
  write(plan: Plan, name: string, overwrite: boolean): void;
  /** Gives the result of a search or a forecast, for which it may call `search`. `candidates` lists what is tried. */
  settle<T>(search: () => Promise<T>, candidates: string): Promise<T>;
}
