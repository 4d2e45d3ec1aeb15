import type { Output } from '../../api/outputs/output.ts';
import { fingerprint } from '../../engine/core/common/fingerprint.ts';
import { isRunnable, newCellId, type Cell } from '../../notebook/cell.ts';
import { align } from '../../notebook/format/align.ts';
import { parseNotebook } from '../../notebook/format/parse.ts';
import type { NotebookRunner } from '../../notebook/runner/notebook-runner.ts';
import { subscribeToLayouts } from '../common/graph-layouts.ts';
import { Store } from '../common/store.ts';
import { keptOutputs, withLayouts } from '../persistence/kept-outputs.ts';
import { readResults, saveResults, type CellResult } from '../persistence/result-store.ts';
import type { NotebookDocument } from './notebook-document.ts';

/** While cells run or streams print, results are stored this often. */
const SAVE_INTERVAL_MS = 2000;
/** A page that lives this long after it loaded the results has survived drawing them. */
const DRAWING_MS = 3000;
const DRAWING_KEY = 'kindling-drawing-results';

/** Stored for a cell that shows nothing, in place of what its Jupyter file has. */
const NOTHING: CellResult = { key: '', ranAt: 0, text: '', isComplete: true, outputs: [], bytes: 0 };

/** A cell's latest run in this tab. Its `result` is made when it is first saved. */
interface Observed extends Pick<CellResult, 'ranAt' | 'text' | 'isComplete'> {
  run: number;
  outputs: readonly Output[];
  result?: CellResult;
}

export function fingerprintOf({ kind, source, name }: Cell): string {
  return fingerprint([kind, source, (kind === 'sql' && name) || '']);
}

/**
 * Stores what a notebook's cells show, and has what they showed before it was opened. The runner never sees those
 * earlier results, so no report, check or other cell can take them for fresh ones.
 */
export class LastResults {
  /** By cell id, for the cells that have not run since the notebook was opened. */
  readonly earlier = new Store<ReadonlyMap<string, CellResult>>(new Map());
  /** The cells whose outputs in a Jupyter file no longer count, since they have run here or were cleared. */
  readonly superseded = new Set<string>();
  private readonly observed = new Map<string, Observed>();
  private readonly unsubscribe: (() => void)[];
  /** Loading comes first, and then each save in turn. */
  private work: Promise<void>;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private hasChanged = false;
  private wasBusy = false;

  /** `storageId` gives the id that the results are kept under, if there is one yet. */
  constructor(
    private readonly notebook: NotebookDocument,
    private readonly runner: NotebookRunner,
    private readonly storageId: () => string | undefined,
  ) {
    this.work = this.load().catch(() => {});
    let id = storageId();
    const followId = (): void => {
      if (id === storageId()) return;
      id = storageId();
      this.saveNow();
    };
    let cellCount = notebook.cells.get().length;
    // The results of a deleted cell must not stay in storage, and those of one that an undo brings back must.
    const followCells = (): void => {
      if (cellCount === notebook.cells.get().length) return;
      cellCount = notebook.cells.get().length;
      // Another tab's edit leaves this one clean. That tab stores its own results, which may be newer.
      const isOwnEdit = notebook.autosave.state.get().isDirty;
      if (isOwnEdit && this.observed.size + this.earlier.get().size > 0) this.saveNow();
    };
    this.unsubscribe = [
      runner.subscribe(() => this.observe()),
      notebook.autosave.state.subscribe(followId),
      notebook.cells.subscribe(followCells),
      subscribeToLayouts(() => this.saveNow()),
    ];
  }

  /** Resolves when the results so far are stored. A failure is ignored, since a run makes them again. */
  flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    return (this.work = this.work.then(() => this.save()).catch(() => {}));
  }

  clearEarlier(): void {
    for (const id of this.earlier.get().keys()) this.superseded.add(id);
    this.earlier.set(new Map());
    this.saveNow();
  }

  close(): Promise<void> {
    for (const unsubscribe of this.unsubscribe) unsubscribe();
    return this.flush();
  }

  private saveNow(): void {
    this.hasChanged = true;
    void this.flush();
  }

  private async load(): Promise<void> {
    const id = this.storageId();
    const stored = id === undefined ? [] : await this.storedResults(id);
    for (const [cell] of stored) this.superseded.add(cell);
    const inFile = await this.resultsInFile();
    const found = [...stored, ...inFile.filter(([cell]) => !this.superseded.has(cell))].filter(
      ([cell, { outputs }]) => outputs.length > 0 && !this.observed.has(cell),
    );
    if (found.length > 0 && mayDraw(id ?? '')) this.earlier.set(new Map(found));
  }

  private async storedResults(id: string): Promise<[string, CellResult][]> {
    const stored = await readResults(id);
    if (!stored) return [];
    const cells = this.notebook.cells.get();
    const positions = align(parseNotebook(stored.markdown), cells);
    return stored.cells.flatMap(({ position, ...result }) => {
      const cell: Cell | undefined = cells[positions[position] ?? -1];
      return cell && isRunnable(cell) ? [[cell.id, result]] : [];
    });
  }

  private async resultsInFile(): Promise<[string, CellResult][]> {
    const { jupyter } = this.notebook;
    const opened = await jupyter?.opened;
    if (!opened) return [];
    const outputs = (await import('./results-in-file.ts')).outputsInFile(opened);
    return [...jupyter!.positions].flatMap(([id, position]) => {
      const cell = opened.cells[position];
      return cell ? [[id, { ...NOTHING, ...outputs[position], text: fingerprintOf(cell), isFromFile: true }]] : [];
    });
  }

  private observe(): void {
    const { busy } = this.runner;
    for (const cell of this.notebook.cells.get()) this.observeCell(cell);
    if (this.wasBusy && !busy) void this.flush();
    else if (this.hasChanged) this.timer ??= setTimeout(() => void this.flush(), SAVE_INTERVAL_MS);
    this.wasBusy = busy;
  }

  private observeCell(cell: Cell): void {
    const { run, status, outputs } = this.runner.stateOf(cell.id);
    const known = this.observed.get(cell.id);
    if (run === undefined) {
      if (this.observed.delete(cell.id)) this.hasChanged = true;
      return;
    }
    const isSameRun = known?.run === run;
    const isComplete = status === 'queued' ? isSameRun && known.isComplete : status === 'done' || status === 'failed';
    if (isSameRun && known.outputs === outputs && known.isComplete === isComplete) return;
    const { ranAt, text } = isSameRun ? known : { ranAt: Date.now(), text: fingerprintOf(cell) };
    // Until a run shows something or ends, a reload should still find the last result.
    const isPending = outputs.length === 0 && status === 'running';
    const result = isPending ? (known?.result ?? this.earlier.get().get(cell.id)) : undefined;
    this.observed.set(cell.id, { run, outputs, isComplete, ranAt, text, result });
    this.superseded.add(cell.id);
    this.hasChanged = true;
    const earlier = new Map(this.earlier.get());
    if (earlier.delete(cell.id)) this.earlier.set(earlier);
  }

  private resultOf(id: string): CellResult | undefined {
    const observed = this.observed.get(id);
    if (!observed) return this.earlier.get().get(id);
    const { ranAt, text, isComplete, outputs } = observed;
    return (observed.result ??= { key: newCellId(), ranAt, text, isComplete, ...keptOutputs(outputs) });
  }

  private async save(): Promise<void> {
    const id = this.storageId();
    if (!this.hasChanged || id === undefined) return;
    this.hasChanged = false;
    const cells = this.notebook.cells.get().flatMap((cell, position) => {
      const result = isRunnable(cell) && this.resultOf(cell.id);
      if (result && !result.isFromFile && result.outputs.length > 0)
        return { ...result, ...withLayouts(result), position };
      return this.notebook.jupyter && this.superseded.has(cell.id) ? { ...NOTHING, position } : [];
    });
    await saveResults(id, { markdown: this.notebook.markdown, cells });
  }
}

/**
 * False if this tab froze or crashed just after it last loaded these results. A chart can do that, and would then do so
 * after every reload.
 */
function mayDraw(id: string): boolean {
  const forget = (): void => sessionStorage.removeItem(DRAWING_KEY);
  const mark = `${id} ${performance.timeOrigin}`;
  const last = sessionStorage.getItem(DRAWING_KEY);
  if (last?.startsWith(`${id} `) && last !== mark) {
    forget();
    return false;
  }
  sessionStorage.setItem(DRAWING_KEY, mark);
  setTimeout(forget, DRAWING_MS);
  addEventListener('pagehide', forget, { once: true });
  return true;
}
