import { isRunnable, newCellId, sameContent, type Cell, type CellKind, type Language } from '../../notebook/cell.ts';
import { withIdsOf } from '../../notebook/format/align.ts';
import { parseNotebook } from '../../notebook/format/parse.ts';
import { titleOf, withTitle } from '../../notebook/format/title.ts';
import { writeNotebook } from '../../notebook/format/write.ts';
import { Store } from '../common/store.ts';
import {
  basedOn,
  latestPublished,
  type NotebookContent,
  type Origin,
  type StoredNotebook,
} from '../persistence/notebook-store.ts';
import { Autosave } from './autosave.ts';
import { JupyterLink } from './jupyter-link.ts';
import { revertStep, type UndoStep } from './undo.ts';

const MAX_UNDO_STEPS = 200;

/** Each request is a new object, so that repeating it moves the focus again. */
export interface FocusRequest {
  id: string;
  target: 'cell' | 'editor';
  line?: number;
  /** Which of a prose cell's headings to scroll to, from 0. */
  heading?: number;
}

/** The notebook that is open: its cells, the edits that can be made to them, and their saving. */
export class NotebookDocument {
  readonly cells: Store<readonly Cell[]>;
  readonly origin: Store<Origin | undefined>;
  /** Describes the latest step if it removed something, for the undo toast. */
  readonly lastRemoval = new Store<{ label: string } | undefined>(undefined);
  readonly focusRequest = new Store<FocusRequest | undefined>(undefined);
  /** The cell that had the focus last. */
  readonly selected = new Store<string | undefined>(undefined);
  /** Where the cursor last was in each cell's text. */
  readonly cursors = new Map<string, number>();
  readonly autosave: Autosave;
  /** Present if the notebook comes from a Jupyter file. */
  readonly jupyter: JupyterLink | undefined;
  /** The title while the notebook has no heading. */
  private readonly fallbackTitle: string;
  private undoStack: UndoStep[] = [];
  private redoStack: UndoStep[] = [];
  private isCatchingUp = false;

  constructor(content: NotebookContent | StoredNotebook) {
    this.fallbackTitle = content.title;
    this.cells = new Store<readonly Cell[]>(parseNotebook(content.markdown));
    this.origin = new Store(content.origin);
    this.jupyter = content.jupyter && new JupyterLink(content.jupyter, this.cells.get);
    this.autosave = new Autosave('id' in content ? content : undefined, () => this.content);
    for (const part of [this.cells, this.origin]) part.subscribe(() => this.isCatchingUp || this.autosave.noteEdit());
  }

  /** Undefined until the notebook has been saved once. */
  get id(): string | undefined {
    return this.autosave.state.get().stored?.id;
  }

  get content(): NotebookContent {
    return { title: this.title, markdown: this.markdown, origin: this.origin.get(), jupyter: this.jupyter?.source };
  }

  get markdown(): string {
    return writeNotebook(this.cells.get());
  }

  /** The cells as they are shown and exported, which need no Jupyter file for their pictures. */
  get cellsWithPictures(): Cell[] {
    return this.cells.get().map((cell) => ({ ...cell, source: this.jupyter?.withPictures(cell) ?? cell.source }));
  }

  get title(): string {
    return titleOf(this.cells.get()) ?? this.fallbackTitle;
  }

  positionOf(id: string): number {
    return this.cells.get().findIndex((cell) => cell.id === id);
  }

  /** A cell's number, counting those that run from 1. Returns 0 for any other id. */
  numberOf(id: string): number {
    return (
      this.cells
        .get()
        .filter(isRunnable)
        .findIndex((cell) => cell.id === id) + 1
    );
  }

  /** The language for a new cell at `position`: that of the nearest cell above that has one, or else below. */
  languageAt(position = this.cells.get().length): Language {
    const cells = this.cells.get();
    const nearestFirst = [...cells.slice(0, position).reverse(), ...cells.slice(position)];
    const kinds = nearestFirst.map(({ kind }) => kind);
    return kinds.find((kind) => kind === 'code' || kind === 'python') ?? (this.jupyter ? 'python' : 'code');
  }

  focus(id: string, target: FocusRequest['target'], line?: number): void {
    this.focusRequest.set({ id, target, line });
  }

  /** Returns the new cell's id. An empty cell's editor gets the focus. */
  insert(position: number, kind: CellKind, source = '', name?: string): string {
    const id = newCellId();
    this.step(this.cells.get().toSpliced(position, 0, { id, kind, source, name }));
    this.focus(id, source ? 'cell' : 'editor');
    return id;
  }

  /** Records typing, which is not an undo step. */
  edit(id: string, changes: Partial<Pick<Cell, 'source' | 'name'>>): void {
    this.cells.set(this.withChanges(id, changes));
  }

  convert(id: string, changes: Partial<Pick<Cell, 'kind' | 'source'>>): void {
    this.step(this.withChanges(id, changes));
  }

  rename(title: string): void {
    this.step(withTitle(this.cells.get(), title));
  }

  move(id: string, step: -1 | 1): void {
    const [cells, from] = [this.cells.get(), this.positionOf(id)];
    if (!cells[from + step]) return;
    this.step(cells.with(from, cells[from + step]).with(from + step, cells[from]));
    this.focus(id, 'cell');
  }

  remove(id: string, label = 'Cell deleted'): void {
    const [cells, position] = [this.cells.get(), this.positionOf(id)];
    this.step(cells.toSpliced(position, 1), label);
    const neighbour = cells[position + 1] ?? cells[position - 1];
    this.focusRequest.set(neighbour && { id: neighbour.id, target: 'cell' });
  }

  /** Splits a cell at its cursor. A SQL cell's name stays with the first part. */
  split(id: string): void {
    const [cells, position] = [this.cells.get(), this.positionOf(id)];
    const { kind, source } = cells[position];
    const offset = this.cursors.get(id) ?? source.length;
    const first = { ...cells[position], source: source.slice(0, offset).replace(/\n+$/, '') };
    const second = { id: newCellId(), kind, source: source.slice(offset).replace(/^\n+/, '') };
    this.step(cells.toSpliced(position, 1, first, second));
    this.focus(second.id, 'editor');
  }

  mergeWithNext(id: string): void {
    const [cells, position] = [this.cells.get(), this.positionOf(id)];
    const [first, second] = cells.slice(position);
    if (!second) return;
    const source = [first.source, second.source].filter(Boolean).join('\n\n');
    this.step(cells.toSpliced(position, 2, { ...first, source, name: first.name || second.name }), 'Cells merged');
    this.focus(id, 'cell');
  }

  /**
   * Replaces the whole text as one undo step. The current text goes into the history, under `note`.
   * `published` is the published text that the new one comes from, if that is another than now.
   */
  async replace(markdown: string, change: { note: string; label: string; published?: string }): Promise<void> {
    if (change.published === latestPublished(this.origin.get())) await this.jupyter?.followPublished();
    await this.autosave.flush();
    this.autosave.noteEdit(change.note);
    this.step(withIdsOf(this.cells.get(), parseNotebook(markdown)), change.label, this.rebase(change.published));
    this.jupyter?.pairNewCells();
  }

  undo(): void {
    this.reverse(this.undoStack, this.redoStack);
  }

  redo(): void {
    this.reverse(this.redoStack, this.undoStack);
  }

  /** Loads what another tab has saved, unless that would replace edits made here. */
  async catchUp(): Promise<void> {
    const newer = await this.autosave.findNewer();
    if (!newer) return;
    this.isCatchingUp = true;
    if (newer.markdown !== this.markdown) {
      [this.undoStack, this.redoStack] = [[], []];
      this.lastRemoval.set(undefined);
      this.cells.set(withIdsOf(this.cells.get(), parseNotebook(newer.markdown)));
    }
    this.jupyter?.follow(newer.jupyter!);
    this.origin.set(newer.origin);
    this.isCatchingUp = false;
    this.autosave.update({ stored: newer });
  }

  private withChanges(id: string, changes: Partial<Cell>): Cell[] {
    return this.cells.get().map((cell) => (cell.id === id ? { ...cell, ...changes } : cell));
  }

  /** Makes `published` the text that updates are compared with. Returns what an undo needs. */
  private rebase(published: string | undefined): UndoStep['replaced'] {
    const origin = this.origin.get();
    this.origin.set(basedOn(origin, published));
    return { published: origin?.published };
  }

  private step(after: readonly Cell[], label?: string, replaced?: UndoStep['replaced']): void {
    this.undoStack = [...this.undoStack.slice(1 - MAX_UNDO_STEPS), { before: this.cells.get(), after, replaced }];
    this.redoStack = [];
    this.lastRemoval.set(label ? { label } : undefined);
    this.cells.set(after);
  }

  /** Reverts the latest step of `from` and records the inverse in `to`. Skips steps whose reversal changes nothing. */
  private reverse(from: UndoStep[], to: UndoStep[]): void {
    const before = this.cells.get();
    this.lastRemoval.set(undefined);
    while (from.length > 0) {
      const step = from.pop()!;
      const after = revertStep(step, before);
      const changed = after.findIndex((cell, i) => cell.id !== before[i]?.id || !sameContent(cell, before[i]));
      const keepsEdition = !step.replaced || step.replaced.published === this.origin.get()?.published;
      if (changed < 0 && after.length === before.length && keepsEdition) continue;
      if (step.replaced && before !== step.after) this.autosave.noteEdit('Before an undo');
      to.push({ before, after, replaced: step.replaced && this.rebase(step.replaced.published) });
      this.cells.set(after);
      if (after.length > 0) this.focus(after.at(changed)!.id, 'cell');
      return;
    }
  }
}
