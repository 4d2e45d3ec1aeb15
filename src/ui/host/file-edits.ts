// What programs have written and is not yet stored. It is held by the page, so it outlives a kernel that is ended.
import { storeFiles, type UserFile } from '../persistence/user-files.ts';
import type { EditedFile } from './edited-file.ts';
import { addedByUser, explain } from './file-drafts.ts';

const STORE_AFTER_MS = 500;

/** Storing copies a whole file, so a large one that is still growing waits about ten times as long as that takes. */
const BYTES_PER_MS_OF_WAIT = 20_000;

/** It is checked again in the transaction, since another tab may have added a file. */
export function checkWritten(present: readonly UserFile[]): void {
  const added = present.find(({ isWritten }) => !isWritten);
  if (added) throw addedByUser(added.name, 'file');
}

export class FileEdits {
  readonly files = new Map<string, EditedFile>();
  private timer: ReturnType<typeof setTimeout> | undefined;

  /** `inTurn` runs a step when no other use of the files is in progress. */
  constructor(private readonly inTurn: (step: () => Promise<void>) => Promise<void>) {
    addEventListener('beforeunload', (event) => this.files.size > 0 && event.preventDefault());
  }

  /** Call it after each change. */
  keep(name: string, file: EditedFile): void {
    this.files.set(name, file);
    // After a failure the file stays here, and the next flush says why.
    const store = (): void => void this.inTurn(() => this.store()).catch(() => {});
    this.timer ??= setTimeout(store, STORE_AFTER_MS + file.size / BYTES_PER_MS_OF_WAIT);
  }

  async store(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    for (const [name, { content, writer }] of this.files) {
      await storeFiles(name, (present) => {
        checkWritten(present);
        return [...present.filter((file) => file.name !== name), { name, content, isWritten: true, writer }];
      }).catch((error: unknown) => explain(name, error));
      this.files.delete(name);
    }
  }
}
