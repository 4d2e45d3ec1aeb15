import type { Output } from '../../api/outputs/output.ts';
import { OutputBudget } from '../output-budget.ts';
import { withoutTerminalCodes } from '../terminal-codes.ts';

export type CellStatus = 'idle' | 'queued' | 'running' | 'done' | 'failed' | 'stopped';

/** Never changed in place: a cell gets a new state when, and only when, something about it changes. */
export interface CellState {
  readonly status: CellStatus;
  /** The cell has run, and its text or something that it read has changed since. */
  readonly stale: boolean;
  /** The latest run's outputs. They stay while the cell is queued and, in a run for a control, until replaced. */
  readonly outputs: readonly Output[];
  /** The latest run's number, which is `origin.run` of its jobs in the manager's log. */
  readonly run?: number;
  /** If a control caused the latest run: the last run before it that was not cut short. */
  readonly earlierRun?: number;
  /** The latest run's duration in milliseconds, once it has ended. */
  readonly duration?: number;
}

const NEVER_RUN: CellState = { status: 'idle', stale: false, outputs: [] };

const KEPT_BY_CLEARING = new Set<Output['kind']>(['sample', 'input', 'check', 'notice', 'error']);

interface LatestRun {
  run: number;
  status: Exclude<CellStatus, 'idle' | 'queued'>;
  start: number;
  duration?: number;
  outputs: readonly Output[];
  budget: OutputBudget;
  /** The cell as it looked before, if a control caused this run. */
  earlier?: { run?: number; outputs: readonly Output[] };
  /** `outputs`, followed by the earlier outputs that have yet to be replaced. */
  shown: readonly Output[];
  isSuperseded?: boolean;
}

/** Each cell's latest run, and the immutable states that are derived from it. */
export class CellStates {
  private readonly latest = new Map<string, LatestRun>();
  private readonly cellByRun = new Map<number, string>();
  private readonly states = new Map<string, CellState>();
  private lastRun = 0;

  get(id: string): CellState {
    return this.states.get(id) ?? NEVER_RUN;
  }

  /** Gives the new run's number. `keepsOutputs` replaces old outputs one by one, so that the page does not jump. */
  begin(id: string, { keepsOutputs = false } = {}): number {
    const last = keepsOutputs ? this.latest.get(id) : undefined;
    const earlier = last && { run: last.isSuperseded ? last.earlier?.run : last.run, outputs: last.shown };
    this.dropRun(id);
    const run = ++this.lastRun;
    this.latest.set(id, {
      run,
      status: 'running',
      start: performance.now(),
      outputs: [],
      budget: new OutputBudget(),
      earlier,
      shown: earlier?.outputs ?? [],
    });
    this.cellByRun.set(run, id);
    return run;
  }

  end(run: number, status: LatestRun['status'], { isSuperseded = false } = {}): void {
    const latest = this.latest.get(this.cellByRun.get(run)!);
    if (!latest) return;
    Object.assign(latest, { status, isSuperseded, duration: performance.now() - latest.start });
    if (isSuperseded) return;
    latest.shown = latest.outputs;
    if (latest.earlier) latest.earlier.outputs = [];
  }

  /** Returns the id of the cell that shows the output, or undefined if a later run has replaced this one. */
  addOutput(run: number, output: Output): string | undefined {
    const id = this.cellByRun.get(run);
    if (id === undefined) return undefined;
    const latest = this.latest.get(id)!;
    const admitted = latest.budget.admit(output);
    if (!admitted) return id;
    latest.outputs = append(latest.outputs, admitted);
    latest.shown = overlay(latest.outputs, latest.earlier?.outputs ?? []);
    return id;
  }

  /** Removes what a run has printed and displayed, and gives its cell. Controls, checks and diagnostics stay. */
  clearOutputs(run: number): string | undefined {
    const id = this.cellByRun.get(run);
    const latest = this.latest.get(id!);
    if (!latest) return undefined;
    latest.budget.clear();
    latest.outputs = latest.outputs.filter(({ kind }) => KEPT_BY_CLEARING.has(kind));
    latest.shown = overlay(latest.outputs, latest.earlier?.outputs ?? []);
    return id;
  }

  wasStopped(id: string): boolean {
    return this.latest.get(id)?.status === 'stopped';
  }

  isFromSample(id: string): boolean {
    return this.latest.get(id)?.outputs[0]?.kind === 'sample';
  }

  remove(id: string): void {
    this.dropRun(id);
    this.states.delete(id);
  }

  /** Brings one cell's state up to date. What is not given stays as it was. */
  refresh(id: string, facts?: { isQueued: boolean; isCurrent: boolean }): void {
    const old = this.get(id);
    const { run, duration, status = 'idle', shown: outputs = old.outputs, earlier } = this.latest.get(id) ?? {};
    const state: CellState = {
      status: facts ? (facts.isQueued && status !== 'running' ? 'queued' : status) : old.status,
      stale: facts ? status !== 'idle' && status !== 'running' && !facts.isCurrent : old.stale,
      outputs,
      run,
      earlierRun: earlier?.run,
      duration,
    };
    const fields = Object.keys(state) as (keyof CellState)[];
    if (fields.some((field) => state[field] !== old[field])) this.states.set(id, state);
  }

  private dropRun(id: string): void {
    this.cellByRun.delete(this.latest.get(id)?.run ?? 0);
    this.latest.delete(id);
  }
}

/** Replaces earlier outputs by position, but a control only by its key, since the user may be dragging it. */
function overlay(outputs: readonly Output[], earlier: readonly Output[]): readonly Output[] {
  const keys = new Set(outputs.map((output) => output.kind === 'input' && output.key));
  const left = earlier.filter((output, i) => (output.kind === 'input' ? !keys.has(output.key) : i >= outputs.length));
  return left.length > 0 ? [...outputs, ...left] : outputs;
}

/** Consecutive printed lines are merged into one output, so that the page draws one block for thousands of them. */
function append(outputs: readonly Output[], output: Output): readonly Output[] {
  if (output.kind === 'sample') return [output, ...outputs.filter(({ kind }) => kind !== 'sample')];
  const replaced = output.live ? outputs.findIndex(({ live }) => live?.key === output.live!.key) : -1;
  if (replaced >= 0) return outputs.with(replaced, output);
  const last = outputs.at(-1);
  if (output.kind !== 'log') return [...outputs, output];
  if (last?.kind !== 'log' || last.level !== output.level) return [...outputs, { ...output, text: typed(output.text) }];
  const lineStart = last.isPartial ? last.text.lastIndexOf('\n') + 1 : last.text.length;
  const added = typed(`${last.text.slice(lineStart)}${last.isPartial ? '' : '\n'}${output.text}`);
  return outputs.with(-1, { ...output, text: last.text.slice(0, lineStart) + added });
}

/** Text after a carriage return replaces its line, as progress bars expect. */
function typed(printed: string): string {
  const text = withoutTerminalCodes(printed);
  if (!text.includes('\r')) return text;
  return text
    .split('\n')
    .map((line) => line.slice(line.trimEnd().lastIndexOf('\r') + 1))
    .join('\n');
}
