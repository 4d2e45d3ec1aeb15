import type { Output, SampleOutput } from '../../api/outputs/output.ts';
import { countOf } from '../../engine/core/common/format.ts';
import type { Cell } from '../cell.ts';
import type { CellState } from '../runner/cell-states.ts';
import type { NotebookRunner } from '../runner/notebook-runner.ts';
import { workOf, type CellWork } from './work.ts';

export interface ReportCell
  extends Omit<Cell, 'written'>, Pick<CellState, 'status' | 'stale' | 'outputs' | 'duration'> {
  /** Code and SQL cells count from 1. Prose has 0. */
  number: number;
  work?: CellWork;
}

/** A notebook and what it showed at one moment, as plain data. */
export interface Report {
  title: string;
  made: Date;
  cells: ReportCell[];
}

export interface ReportedCheck {
  cell: number;
  name: string;
  message?: string;
  /** A check is out of date if its cell, or something that the cell read, changed after it ran. */
  outcome: 'passed' | 'failed' | 'out of date';
}

export function reportOf(title: string, cells: readonly Cell[], runner: NotebookRunner): Report {
  const sound = runner.cellsAsFromTheTop();
  let number = 0;
  return {
    title,
    made: new Date(),
    cells: cells.map(({ id, kind, source, name }) => {
      const { status, stale, outputs, duration, run } = runner.stateOf(id);
      const jobs = run === undefined ? [] : runner.manager.log.jobs.filter(({ origin }) => origin.run === run);
      const own = { id, kind, source, name, number: kind === 'markdown' ? 0 : ++number };
      const mayBeStale =
        stale || (run !== undefined && (runner.isBelowUnreadEdit(id) || (status !== 'stopped' && !sound.has(id))));
      return { ...own, status, stale: mayBeStale, outputs, duration, work: workOf(jobs) };
    }),
  };
}

/** Why a code cell's outputs are not the whole result of its text, if they are not. */
export function shortfallOf({ status, stale, outputs }: ReportCell): string | undefined {
  if (status === 'idle') return 'did not run';
  if (status === 'running' || status === 'queued') return 'had not finished';
  if (status === 'stopped') return 'stopped early';
  if (status === 'failed' || outputs.some(({ kind }) => kind === 'error')) return 'failed';
  return stale ? 'went stale after running' : undefined;
}

export function checksIn({ cells }: Report): ReportedCheck[] {
  return cells.flatMap(({ number, status, stale, outputs }) =>
    outputs.flatMap((output): ReportedCheck[] => {
      if (output.kind !== 'check') return [];
      const { name, message, passed } = output;
      // A cell that runs for a control still shows what it found for the earlier value.
      const isOutOfDate = stale || status === 'running';
      return [{ cell: number, name, message, outcome: isOutOfDate ? 'out of date' : passed ? 'passed' : 'failed' }];
    }),
  );
}

export function verdictOn(checks: ReportedCheck[]): string {
  const passed = checks.filter(({ outcome }) => outcome === 'passed').length;
  return `${passed} of ${countOf(checks.length, 'check')} passed`;
}

/** One sentence for each reason why cells did not complete, since their checks are missing from the count. */
export function shortfallsIn({ cells }: Report): string[] {
  const numbersByShortfall = new Map<string, number[]>();
  for (const cell of cells) {
    const shortfall = cell.number > 0 && shortfallOf(cell);
    if (shortfall) numbersByShortfall.set(shortfall, [...(numbersByShortfall.get(shortfall) ?? []), cell.number]);
  }
  const list = new Intl.ListFormat('en-GB');
  return Array.from(
    numbersByShortfall,
    ([shortfall, numbers]) =>
      `${numbers.length === 1 ? 'Cell' : 'Cells'} ${list.format(numbers.map(String))} ${shortfall}.`,
  );
}

export function sampleMarkIn(outputs: readonly Output[]): SampleOutput | undefined {
  return outputs.find((output) => output.kind === 'sample');
}
