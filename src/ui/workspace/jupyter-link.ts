import type { Cell } from '../../notebook/cell.ts';
import { align } from '../../notebook/format/align.ts';
import type { JupyterNotebook } from '../../notebook/format/jupyter/read.ts';
import { Store } from '../common/store.ts';
import { readJupyterFile, type JupyterSource } from '../persistence/notebook-store.ts';

async function openStored(file: string): Promise<JupyterNotebook | undefined> {
  const [text, { readJupyter }] = await Promise.all([
    readJupyterFile(file),
    import('../../notebook/format/jupyter/read.ts'),
  ]);
  return text === undefined ? undefined : readJupyter(text);
}

/** Ties a notebook's cells to those of the Jupyter file that it came from, which has their metadata and outputs. */
export class JupyterLink {
  /** By cell id. A deleted cell stays here, since an undo may bring it back. */
  readonly positions = new Map<string, number>();
  /** Undefined if the file is no longer stored. */
  opened: Promise<JupyterNotebook | undefined> = Promise.resolve(undefined);
  /** The same, once it has been read. */
  readonly file = new Store<JupyterNotebook | undefined>(undefined);
  private files: Omit<JupyterSource, 'positions'> = { name: '', file: '' };

  constructor(
    source: JupyterSource,
    private readonly cells: () => readonly Cell[],
  ) {
    this.follow(source);
  }

  /** Takes over what was stored with the cells as they are now. */
  follow({ positions, ...files }: JupyterSource): void {
    if (files.file !== this.files.file) this.opened = openStored(files.file);
    this.files = files;
    this.positions.clear();
    for (const [i, { id }] of this.cells().entries())
      if (typeof positions[i] === 'number') this.positions.set(id, positions[i]);
    const isUnpaired = positions.length !== this.cells().length;
    const show = (opened: JupyterNotebook | undefined): void => {
      this.file.set(opened);
      if (isUnpaired) this.pairNewCells();
    };
    // Saving reports a failure to read the file.
    this.opened.then(show, () => {});
  }

  get source(): JupyterSource {
    // An empty list says that the cells have yet to be paired.
    const cells = this.positions.size > 0 ? this.cells() : [];
    return { ...this.files, positions: cells.map(({ id }) => this.positions.get(id) ?? null) };
  }

  /** Notes the file that is now at the published address. Returns whether that is news. */
  notePublished(file: string): boolean {
    if (file === (this.files.update ?? this.files.file)) return false;
    this.files = { ...this.files, update: file };
    return true;
  }

  /** Moves to the file that was published last. */
  async followPublished(): Promise<void> {
    const { name, update } = this.files;
    if (!update) return;
    const [old, next] = await Promise.all([this.opened, openStored(update)]);
    this.files = { name, file: update };
    this.opened = Promise.resolve(next);
    const moves = align(old?.cells ?? [], next?.cells ?? []);
    for (const [id, position] of this.positions) {
      const moved = moves[position];
      if (moved === undefined) this.positions.delete(id);
      else this.positions.set(id, moved);
    }
    this.file.set(next);
  }

  /** After the whole text was replaced, finds the file's cells among those that have no position. */
  pairNewCells(): void {
    const [cells, opened] = [this.cells(), this.file.get()];
    if (!opened) return;
    const taken = new Set(cells.map(({ id }) => this.positions.get(id)));
    for (const [i, position] of align(cells, opened.cells).entries()) {
      if (position !== undefined && !taken.has(position) && !this.positions.has(cells[i].id))
        this.positions.set(cells[i].id, position);
    }
    // Prose is drawn again, with its pictures.
    this.file.set({ ...opened });
  }

  /** A cell that was cut and is pasted again is still the file's cell. A copy is not. */
  pass(from: string, to: string): void {
    const position = this.positions.get(from);
    const isPresent = this.cells().some(({ id }) => this.positions.get(id) === position);
    if (position !== undefined && !isPresent) this.positions.set(to, position);
  }

  /** A cell's source, in which the pictures that are attached to it are written out. */
  withPictures({ id, source }: Cell): string {
    return this.file.get()?.withPictures(source, this.positions.get(id)) ?? source;
  }
}
