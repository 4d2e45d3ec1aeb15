import type { Plan } from '../../engine/core/plan/plan.ts';

/** Intercepts calls from the cells to the engine while a notebook is planned for export, so that nothing is stored. */
export interface DryRun {
  /** Gives an action's result, for which it may call `run`. */
  act(action: Plan, run: (plan: Plan) => Promise<unknown>): Promise<unknown>;
  /** Records a writer's plan instead of running it. */
  write(plan: Plan, name: string, overwrite: boolean): void;
  /** Gives the result of a search or a forecast, for which it may call `search`. `candidates` lists what is tried. */
  searchOnce<T>(search: () => Promise<T>, candidates: string): Promise<T>;
}
