import type { Output } from '../../api/outputs/output.ts';

export type CellStatus = 'idle' | 'queued' | 'running' | 'done' | 'failed' | 'stopped';

/** Never changed in place: a cell gets a new state when, and only when, something about it changes. */
export interface CellState {
  readonly status: CellStatus;
  /** The cell has run, and its text or something that it read has changed since. */
  readonly stale: boolean;
  /** Of the latest run. They stay while the cell is queued again, and in a run for a control until they are replaced. */
  readonly outputs: readonly Output[];
  /** The latest run's number, which is `origin.run` of its jobs in the manager's log. */
  readonly run?: number;
  /** If a control caused the latest run: the last run before it that was not cut short. */
  readonly earlierRun?: number;
  /** In milliseconds, once that run has ended. */
  readonly duration?: number;
}

export const NEVER_RUN: CellState = { status: 'idle', stale: false, outputs: [] };
