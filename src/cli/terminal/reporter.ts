import type { Output } from '../../api/outputs/output.ts';
import type { ErrorData } from '../../engine/core/common/errors.ts';
import { countOf } from '../../engine/core/common/format.ts';
import { leadingStage, type JobRecord } from '../../engine/core/events/records.ts';
import type { Cell } from '../../notebook/cell.ts';
import type { CellState } from '../../notebook/runner/cell-states.ts';
import { render } from '../../notebook/output-text.ts';

const CLEAR_LINE = '\r\x1b[2K';

/** Prints a run: results on standard output, and everything else on standard error. */
export class Reporter {
  private readonly cellsWithErrors = new Set<string>();
  private checks = { passed: 0, failed: 0 };
  /** What waits to be printed until the sample is certain. */
  private held: [NodeJS.WriteStream, string][] = [];
  private hasPrinted = false;
  private readonly reportedRuns = new Set<number | undefined>([undefined]);
  private showsStatus = false;

  /** `cells` are those that run, which are numbered from 1. Nothing is printed while the sample `isProvisional`. */
  constructor(
    private readonly file: string,
    private readonly cells: readonly Cell[],
    private readonly isProvisional: () => boolean,
  ) {}

  get hasFailures(): boolean {
    return this.cellsWithErrors.size + this.checks.failed > 0;
  }

  output(cell: string, output: Output): void {
    if (output.kind === 'error') {
      this.cellsWithErrors.add(cell);
      return this.write(process.stderr, this.describeError(cell, output.error));
    }
    if (output.live?.isFinal === false) return;
    if (output.kind === 'check') this.checks[output.passed ? 'passed' : 'failed']++;
    const isDiagnostic = output.kind === 'notice' || (output.kind === 'log' && output.level !== 'log');
    this.write(isDiagnostic ? process.stderr : process.stdout, render(output));
  }

  /** Prints a line for each cell that has ended and, on a terminal, a status line for the running one. */
  progress(stateOf: (id: string) => CellState, jobs: readonly JobRecord[]): void {
    this.cells.forEach(({ id }, i) => {
      const { status, run, duration = 0 } = stateOf(id);
      const label = `[${i + 1}/${this.cells.length}]`;
      if (status === 'running') return this.status(`${label} running${describeJob(jobs, run)}`);
      if (status === 'queued' || this.reportedRuns.has(run)) return;
      this.reportedRuns.add(run);
      this.write(process.stderr, `${label} ${status} after ${(duration / 1000).toFixed(2)} s`);
    });
  }

  /** Forgets the run so far, since the cells start again on another sample. */
  startAgain(reason: string): void {
    this.cellsWithErrors.clear();
    this.checks = { passed: 0, failed: 0 };
    this.held = [];
    if (this.hasPrinted) this.write(process.stderr, reason);
  }

  summarize(states: CellState[]): void {
    const { checks, cellsWithErrors } = this;
    const checkCount = checks.passed + checks.failed;
    const unrun = states.filter(({ run }) => run === undefined).length;
    const parts = [
      `${countOf(states.length - unrun, 'cell')} ran`,
      cellsWithErrors.size > 0 && `${cellsWithErrors.size} failed`,
      unrun > 0 && `${unrun} did not run`,
      checkCount > 0 && `${checks.passed} of ${countOf(checkCount, 'check')} passed`,
    ];
    this.write(process.stderr, `${this.file}: ${parts.filter(Boolean).join(', ')}.`);
    this.flush();
  }

  private describeError(failedCell: string, { name, message, details }: ErrorData): string {
    const numberOf = (id?: string): number => this.cells.findIndex((cell) => cell.id === id) + 1;
    const site = numberOf(details.site?.cell) > 0 ? details.site : undefined;
    const number = numberOf(site?.cell ?? failedCell);
    const { source, written } = this.cells[number - 1];
    const fileLine = (written?.firstSourceLine ?? 1) + (site?.line ?? 1) - 1;
    const where = !site
      ? ''
      : site.cell === failedCell
        ? ` at line ${site.line}`
        : ` in cell ${number}, at line ${site.line}`;
    const heading = `Cell ${numberOf(failedCell)} failed${where} (${this.file}${written ? `:${fileLine}` : ''})`;
    const code = site ? [`  ${fileLine} | ${source.split('\n')[site.line - 1] ?? ''}`] : [];
    return [heading, ...code, name === 'KindlingError' ? message : `${name}: ${message}`].join('\n');
  }

  private status(text: string): void {
    if (!process.stderr.isTTY) return;
    process.stderr.write(CLEAR_LINE + text.slice(0, (process.stderr.columns || Infinity) - 1));
    this.showsStatus = true;
  }

  private write(stream: NodeJS.WriteStream, text: string): void {
    this.held.push([stream, text]);
    if (!this.isProvisional()) this.flush();
  }

  private flush(): void {
    if (this.showsStatus) process.stderr.write(CLEAR_LINE);
    this.showsStatus = false;
    this.hasPrinted = true;
    for (const [stream, text] of this.held.splice(0)) stream.write(`${text}\n`);
  }
}

function describeJob(jobs: readonly JobRecord[], run: number | undefined): string {
  const job = jobs.findLast(({ origin, status }) => origin.run === run && status === 'running');
  const stage = job && leadingStage(job);
  if (!job || !stage) return '';
  return ` ${job.name}: ${stage.name}, ${stage.tasksDone} of ${countOf(stage.taskCount, 'task')}`;
}
