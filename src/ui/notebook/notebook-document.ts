import { isRunnable, newCellId, type Cell, type CellKind } from '../../notebook/cell.ts';
import { parseNotebook } from '../../notebook/format/parse.ts';
import { writeNotebook } from '../../notebook/format/write.ts';
import { Autosave } from '../storage/autosave.ts';
import type { StoredNotebook } from '../storage/notebook-store.ts';
import { Store } from '../store.ts';

/** Each request is a new object, so that asking twice works twice. */
export interface FocusRequest {
  id: string;
  target: 'cell' | 'editor';
  line?: number;
}

/** The notebook that is open: its cells, the edits that can be made to them, and their saving. */
export class NotebookDocument {
  readonly cells: Store<readonly Cell[]>;
  /** The latest last. */
  readonly deleted = new Store<readonly { cell: Cell; position: number }[]>([]);
  readonly focusRequest = new Store<FocusRequest | undefined>(undefined);
  readonly autosave: Autosave;

  constructor(
    markdown: string,
    /** Stands in while the notebook has no heading. */
    private readonly fallbackTitle: string,
    stored?: StoredNotebook,
  ) {
    this.cells = new Store<readonly Cell[]>(parseNotebook(markdown));
    this.autosave = new Autosave(stored, () => ({ title: this.title, markdown: this.markdown }));
    this.cells.subscribe(() => this.autosave.noteEdit());
  }

  get markdown(): string {
    return writeNotebook(this.cells.get());
  }

  get title(): string {
    const prose = this.cells.get().find((cell) => cell.kind === 'markdown');
    return /^# +(\S.*)/m.exec(prose?.source ?? '')?.[1].trim() ?? this.fallbackTitle;
  }

  positionOf(id: string): number {
    return this.cells.get().findIndex((cell) => cell.id === id);
  }

  /** Code and SQL cells count from 1. Any other id gives 0. */
  numberOf(id: string): number {
    return (
      this.cells
        .get()
        .filter(isRunnable)
        .findIndex((cell) => cell.id === id) + 1
    );
  }

  focus(id: string, target: FocusRequest['target'], line?: number): void {
    this.focusRequest.set({ id, target, line });
  }

  /** Gives the new cell's id. An empty cell is ready to type in. */
  insert(position: number, kind: CellKind, source = ''): string {
    const id = newCellId();
    this.cells.set(this.cells.get().toSpliced(position, 0, { id, kind, source }));
    this.focus(id, source ? 'cell' : 'editor');
    return id;
  }

  edit(id: string, changes: Partial<Pick<Cell, 'kind' | 'source' | 'name'>>): void {
    this.cells.set(this.cells.get().map((cell) => (cell.id === id ? { ...cell, ...changes } : cell)));
  }

  move(id: string, step: -1 | 1): void {
    const [cells, from] = [this.cells.get(), this.positionOf(id)];
    if (!cells[from + step]) return;
    this.cells.set(cells.with(from, cells[from + step]).with(from + step, cells[from]));
    this.focus(id, 'cell');
  }

  remove(id: string): void {
    const [cells, position] = [this.cells.get(), this.positionOf(id)];
    this.deleted.set([...this.deleted.get(), { cell: cells[position], position }]);
    this.cells.set(cells.toSpliced(position, 1));
    const neighbour = cells[position + 1] ?? cells[position - 1];
    this.focusRequest.set(neighbour && { id: neighbour.id, target: 'cell' });
  }

  undoRemove(): void {
    const latest = this.deleted.get().at(-1);
    if (!latest) return;
    this.deleted.set(this.deleted.get().slice(0, -1));
    this.cells.set(this.cells.get().toSpliced(latest.position, 0, latest.cell));
    this.focus(latest.cell.id, 'cell');
  }
}
