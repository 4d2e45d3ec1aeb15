import type { Cell, CellKind } from '../../notebook/cell.ts';
import type { NotebookDocument } from '../workspace/notebook-document.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** The cell clipboard. It outlives the notebook, so that a cell can be pasted into another one. */
let copied: Cell | undefined;

/** What can be done to one cell, by its buttons and by the keyboard alike. */
export class CellCommands {
  constructor(
    private readonly workspace: Workspace,
    private readonly id: string,
  ) {}

  private get notebook(): NotebookDocument {
    return this.workspace.notebook.get();
  }

  private get position(): number {
    return this.notebook.positionOf(this.id);
  }

  private get cell(): Cell {
    return this.notebook.cells.get()[this.position];
  }

  /** Its own, or else that of the code around it. */
  private get language(): CellKind {
    return this.notebook.languageAt(this.position + 1);
  }

  /** Running a Markdown cell only leaves its editor. */
  run(): void {
    if (this.cell.kind === 'markdown') this.focus('cell');
    else void this.workspace.run({ id: this.id });
  }

  runAndAdvance(): void {
    this.run();
    const next = this.notebook.cells.get()[this.position + 1];
    if (next) this.notebook.focus(next.id, next.source ? 'cell' : 'editor');
    else this.insert('below');
  }

  runAndInsert(): void {
    this.run();
    this.insert('below');
  }

  runAbove(): void {
    this.runCells(this.notebook.cells.get().slice(0, this.position));
  }

  runFromHere(): void {
    this.runCells(this.notebook.cells.get().slice(this.position));
  }

  runNotebook(what: 'all' | 'stale'): void {
    void this.workspace.run(what);
  }

  restart(): void {
    void this.workspace.runner.restart();
  }

  stop(): void {
    void this.workspace.runner.stop();
  }

  focus(target: 'cell' | 'editor'): void {
    this.notebook.focus(this.id, target);
  }

  focusNeighbour(step: -1 | 1, target: 'cell' | 'editor' = 'cell'): void {
    const neighbour = this.notebook.cells.get()[this.position + step];
    if (neighbour)
      this.notebook.focus(neighbour.id, target, target === 'cell' ? undefined : step > 0 ? 1 : Number.MAX_SAFE_INTEGER);
  }

  insert(side: 'above' | 'below'): void {
    const position = this.position + (side === 'below' ? 1 : 0);
    this.notebook.insert(position, this.language);
  }

  changeKind(kind: CellKind): void {
    this.notebook.convert(this.id, { kind });
  }

  changeToCode(): void {
    this.changeKind(this.language);
  }

  makeHeading(level: number): void {
    const source = this.cell.source.replace(/^(#+ +)?/, `${'#'.repeat(level)} `);
    this.notebook.convert(this.id, { kind: 'markdown', source });
  }

  copy(): void {
    copied = this.cell;
  }

  cut(): void {
    this.copy();
    this.notebook.remove(this.id, 'Cell cut');
  }

  paste(side: 'above' | 'below'): void {
    if (!copied) return;
    const { id, kind, source, name } = copied;
    const pasted = this.notebook.insert(this.position + (side === 'below' ? 1 : 0), kind, source, name);
    this.notebook.jupyter?.pass(id, pasted);
  }

  split(): void {
    this.notebook.split(this.id);
  }

  mergeWithNext(): void {
    this.notebook.mergeWithNext(this.id);
  }

  move(step: -1 | 1): void {
    this.notebook.move(this.id, step);
  }

  remove(): void {
    this.notebook.remove(this.id);
  }

  undo(): void {
    this.notebook.undo();
  }

  redo(): void {
    this.notebook.redo();
  }

  private runCells(cells: readonly Cell[]): void {
    void this.workspace.run({ ids: cells.map(({ id }) => id) });
  }
}
