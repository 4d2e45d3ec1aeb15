import type { Output } from '../../api/outputs/output.ts';
import type { ErrorData, Frame } from '../../engine/core/common/errors.ts';
import { countOf } from '../../engine/core/common/format.ts';
import { leadingStage, type JobRecord } from '../../engine/core/events/records.ts';
import { isRunnable, type Cell } from '../../notebook/cell.ts';
import type { LoadedNotebook } from '../../notebook/format/load.ts';
import { render } from '../../notebook/output-text.ts';
import type { CellState } from '../../notebook/runner/cell-states.ts';
import { describeTraceback } from '../../notebook/traceback-text.ts';

const CLEAR_LINE = '\r\x1b[2K';

/** Prints a run: results on standard output, and everything else on standard error. */
export class Reporter {
  /** What the program gave to `sys.exit`. */
  exitCode: number | undefined;
  /** Those that run, which are numbered from 1. */
  private readonly cells: readonly Cell[];
  /** A script has no cells to speak of. */
  private readonly isScript: boolean;
  /** The streams on which Python has left a line unfinished. */
  private readonly unfinished = new Set<NodeJS.WriteStream>();
  private readonly cellsWithErrors = new Set<string>();
  private checks = { passed: 0, failed: 0 };
  /** What waits to be printed until the sample is certain. */
  private held: [NodeJS.WriteStream, string][] = [];
  private hasPrinted = false;
  private readonly reportedRuns = new Set<number | undefined>([undefined]);
  private showsStatus = false;

  /** Nothing is printed while the sample `isProvisional`. */
  constructor(
    private readonly file: string,
    { cells, format }: LoadedNotebook,
    private readonly isProvisional: () => boolean,
  ) {
    this.cells = cells.filter(isRunnable);
    this.isScript = format === 'script';
  }

  get hasFailures(): boolean {
    return this.cellsWithErrors.size + this.checks.failed > 0;
  }

  output(cell: string, output: Output): void {
    if (output.kind === 'error') {
      this.cellsWithErrors.add(cell);
      const { exitCode } = output.error.details;
      this.exitCode ??= exitCode;
      if (exitCode === undefined || !this.isScript) this.write(process.stderr, this.describeError(cell, output.error));
      else if (output.error.message !== String(exitCode)) this.write(process.stderr, output.error.message);
      return;
    }
    if (output.live?.isFinal === false) return;
    if (output.kind === 'check') this.checks[output.passed ? 'passed' : 'failed']++;
    const isDiagnostic = output.kind === 'notice' || (output.kind === 'log' && output.level !== 'log');
    const stream = isDiagnostic ? process.stderr : process.stdout;
    if (output.kind === 'log') this.print(stream, output.isPartial ? output.text : `${output.text}\n`);
    else this.write(stream, render(output));
  }

  /** Prints a line for each cell that has ended and, on a terminal, a status line for the running one. */
  progress(stateOf: (id: string) => CellState, jobs: readonly JobRecord[]): void {
    this.cells.forEach(({ id }, i) => {
      const { status, run, duration = 0 } = stateOf(id);
      const label = this.isScript ? this.file : `[${i + 1}/${this.cells.length}]`;
      if (status === 'running') return this.status(`${label} running${describeJob(jobs, run)}`);
      if (status === 'queued' || this.isScript || this.reportedRuns.has(run)) return;
      this.reportedRuns.add(run);
      this.write(process.stderr, `${label} ${status} after ${(duration / 1000).toFixed(2)} s`);
    });
  }

  /** Forgets the run so far, since the cells start again on another sample. */
  startAgain(reason: string): void {
    this.cellsWithErrors.clear();
    this.checks = { passed: 0, failed: 0 };
    this.held = [];
    this.exitCode = undefined;
    if (this.hasPrinted) this.write(process.stderr, reason);
  }

  summarize(states: CellState[]): void {
    const { checks, cellsWithErrors } = this;
    const checkCount = checks.passed + checks.failed;
    const unrun = states.filter(({ run }) => run === undefined).length;
    const ofCells = [
      `${countOf(states.length - unrun, 'cell')} ran`,
      cellsWithErrors.size > 0 && `${cellsWithErrors.size} failed`,
      unrun > 0 && `${unrun} did not run`,
    ];
    const ofChecks = checkCount > 0 && `${checks.passed} of ${countOf(checkCount, 'check')} passed`;
    const summary = [...(this.isScript ? [] : ofCells), ofChecks].filter(Boolean).join(', ');
    if (summary) this.write(process.stderr, `${this.file}: ${summary}.`);
    this.flush();
  }

  private numberOf(id: string | undefined): number {
    return this.cells.findIndex((cell) => cell.id === id) + 1;
  }

  /** A Jupyter file has no lines that its author would know, so there it is the line of the cell. */
  private lineInFile(number: number, line: number): number {
    return (this.cells[number - 1].written?.firstSourceLine ?? 1) + line - 1;
  }

  private placeOf({ cell, file, line }: Frame): string {
    const number = this.numberOf(cell);
    if (number === 0) return `${file}:${line}`;
    return this.cells[number - 1].written
      ? `${this.file}:${this.lineInFile(number, line)}`
      : `cell ${number}, line ${line}`;
  }

  private describeError(failedCell: string, error: ErrorData): string {
    const { name, message, details } = error;
    const site = this.numberOf(details.site?.cell) > 0 ? details.site : undefined;
    const number = this.numberOf(site?.cell ?? failedCell);
    const { source, written } = this.cells[number - 1];
    const fileLine = this.lineInFile(number, site?.line ?? 1);
    const where = !site ? '' : `${site.cell === failedCell ? '' : ` in cell ${number},`} at line ${site.line}`;
    const heading = this.isScript
      ? `${this.file} failed${where}`
      : `Cell ${this.numberOf(failedCell)} failed${where} (${this.file}${written ? `:${fileLine}` : ''})`;
    const traceback = describeTraceback(error, (frame) => this.placeOf(frame));
    const code = site && traceback.length === 0 ? [`  ${fileLine} | ${source.split('\n')[site.line - 1] ?? ''}`] : [];
    const ending = name === 'KindlingError' ? message : `${name}${message && `: ${message}`}`;
    return [heading, ...traceback, ...code, ending].join('\n');
  }

  private status(text: string): void {
    // The status line would erase an unfinished one.
    if (!process.stderr.isTTY || [...this.unfinished].some(({ isTTY }) => isTTY)) return;
    process.stderr.write(CLEAR_LINE + text.slice(0, (process.stderr.columns || Infinity) - 1));
    this.showsStatus = true;
  }

  /** Writes whole lines. */
  private write(stream: NodeJS.WriteStream, text: string): void {
    const sharesLine = [...this.unfinished].some((other) => other === stream || (other.isTTY && stream.isTTY));
    this.print(stream, `${sharesLine ? '\n' : ''}${text}\n`);
  }

  private print(stream: NodeJS.WriteStream, text: string): void {
    for (const other of this.unfinished)
      if (other === stream || (other.isTTY && stream.isTTY)) this.unfinished.delete(other);
    if (!text.endsWith('\n')) this.unfinished.add(stream);
    this.held.push([stream, text]);
    if (!this.isProvisional()) this.flush();
  }

  private flush(): void {
    if (this.showsStatus) process.stderr.write(CLEAR_LINE);
    this.showsStatus = false;
    this.hasPrinted = true;
    for (const [stream, text] of this.held.splice(0)) stream.write(text);
  }
}

function describeJob(jobs: readonly JobRecord[], run: number | undefined): string {
  const job = jobs.findLast(({ origin, status }) => origin.run === run && status === 'running');
  const stage = job && leadingStage(job);
  if (!job || !stage) return '';
  return ` ${job.name}: ${stage.name}, ${stage.tasksDone} of ${countOf(stage.taskCount, 'task')}`;
}
