import { toErrorData } from '../../engine/core/common/errors.ts';
import { Store } from '../common/store.ts';
import { findNotebook, retryWithoutResults, saveNotebook } from '../persistence/notebook-store.ts';
import type { NotebookContent, StoredNotebook } from '../persistence/notebook-store.ts';

interface SaveState {
  /** Absent until the notebook has been saved once. */
  stored: StoredNotebook | undefined;
  /** Some edits are not stored yet. */
  isDirty: boolean;
  /** Why the last save failed. */
  failure?: string;
  /** Another tab saved first, so this tab's edits went into a copy. */
  wasCopied?: boolean;
  /** The notebook is among the deleted ones, or is erased and so exists only in this tab. An edit stores it again. */
  removal?: 'deleted' | 'erased';
}

function removalOf(found: StoredNotebook | undefined): SaveState['removal'] {
  return found ? (found.deletedAt ? 'deleted' : undefined) : 'erased';
}

/** Stores one notebook after every edit. Edits made during a write go into the next. */
export class Autosave {
  readonly state: Store<SaveState>;
  private edits = 0;
  private note: string | undefined;
  private writing: Promise<void> | undefined;

  constructor(
    stored: StoredNotebook | undefined,
    private readonly content: () => NotebookContent,
  ) {
    this.state = new Store<SaveState>({ stored, isDirty: false, removal: stored && removalOf(stored) });
  }

  /** With a `note`, the currently stored text goes into the history under that note. */
  noteEdit(note?: string): void {
    this.note ??= note;
    this.edits++;
    this.update({ isDirty: true });
    void this.flush();
  }

  /** Resolves when the edits so far are stored, or have failed to be. It also tries again after a failure. */
  flush(): Promise<void> {
    return (this.writing ??= this.write().finally(() => (this.writing = undefined)));
  }

  /** The version that another tab has saved since this one did, unless there are edits here. */
  async findNewer(): Promise<StoredNotebook | undefined> {
    const { edits } = this;
    const { stored, isDirty } = this.state.get();
    const found = stored && !isDirty ? await findNotebook(stored.id).catch(() => undefined) : undefined;
    const isNewer = found && (found.savedAt !== stored!.savedAt || found.markdown !== stored!.markdown);
    return isNewer && this.edits === edits ? found : undefined;
  }

  /** Finds out whether the notebook has been deleted or brought back, in this tab or another. */
  async checkRemoval(): Promise<void> {
    const { id } = this.state.get().stored ?? {};
    const removal = id === undefined ? undefined : await findNotebook(id).then(removalOf, () => undefined);
    const { stored, removal: known } = this.state.get();
    if (!stored || stored.id !== id || removal === known) return;
    this.update({ removal, stored: removal === 'erased' ? { ...stored, history: [] } : stored });
  }

  update(changes: Partial<SaveState>): void {
    this.state.set({ ...this.state.get(), ...changes });
  }

  private async write(): Promise<void> {
    // Yields first, so that a `flush` in the same turn as an edit joins a write that has not yet read the state.
    await Promise.resolve();
    try {
      while (this.state.get().isDirty) {
        const { edits, note } = this;
        const base = this.state.get().stored;
        const content = this.content();
        const stored = await retryWithoutResults(() => saveNotebook(base, content, note));
        if (this.note === note) this.note = undefined;
        if (base && base.id !== stored.id) this.update({ wasCopied: true });
        this.update({ stored, isDirty: this.edits > edits, failure: undefined, removal: undefined });
      }
    } catch (error) {
      const { name, message } = toErrorData(error);
      this.update({ failure: message || name });
    }
  }
}
