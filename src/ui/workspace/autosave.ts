import { toErrorData } from '../../engine/core/common/errors.ts';
import { Store } from '../common/store.ts';
import { findNotebook, saveNotebook } from '../persistence/notebook-store.ts';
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
    this.state = new Store<SaveState>({ stored, isDirty: false });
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
        const stored = await saveNotebook(base, this.content(), note);
        if (this.note === note) this.note = undefined;
        if (base && base.id !== stored.id) this.update({ wasCopied: true });
        this.update({ stored, isDirty: this.edits > edits, failure: undefined });
      }
    } catch (error) {
      const { name, message } = toErrorData(error);
      this.update({ failure: message || name });
    }
  }
}
