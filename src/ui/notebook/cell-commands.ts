import type { CellKind } from '../../notebook/cell.ts';
import type { Workspace } from '../workspace.ts';
import type { NotebookDocument } from './notebook-document.ts';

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

  /** Running prose means leaving its editor. */
  run(): void {
    if (this.notebook.cells.get()[this.position].kind === 'markdown') this.focus('cell');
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

  stop(): void {
    void this.workspace.runner.stop();
  }

  focus(target: 'cell' | 'editor'): void {
    this.notebook.focus(this.id, target);
  }

  focusNeighbour(step: -1 | 1): void {
    const neighbour = this.notebook.cells.get()[this.position + step];
    if (neighbour) this.notebook.focus(neighbour.id, 'cell');
  }

  insert(side: 'above' | 'below'): void {
    this.notebook.insert(this.position + (side === 'below' ? 1 : 0), 'code');
  }

  changeKind(kind: CellKind): void {
    this.notebook.edit(this.id, { kind });
  }

  move(step: -1 | 1): void {
    this.notebook.move(this.id, step);
  }

  remove(): void {
    this.notebook.remove(this.id);
  }

  undoRemove(): void {
    this.notebook.undoRemove();
  }
}
