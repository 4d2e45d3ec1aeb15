import { keepsRows } from '../../engine/core/host/drafts.ts';
import type { FileStore } from '../../engine/core/host/host.ts';
import type { StoreEvent } from '../../io/tables/service.ts';
import { resources } from '../kernel/protocol.ts';
import type { Dependencies } from './dependencies.ts';
import { FileNames, watchedAccess } from './file-names.ts';

/** Tells `dependencies` which files and saved tables the running cell reads and changes. */
export class StorageWatcher {
  /** Resolves when the writes of files that have begun so far have ended. */
  writes = Promise.resolve();
  private readonly fileNames = new FileNames();

  constructor(
    private readonly dependencies: Dependencies,
    private readonly runningCell: () => string | undefined,
    private readonly onChange: () => void,
  ) {}

  /** Files are opened by jobs, so a file behind a lazy plan counts for the cell whose action reads it. */
  watch(files: FileStore): FileStore {
    return {
      access: async () =>
        watchedAccess(
          await files.access(),
          (name) => this.noteFileRead(name),
          (path) => this.notePathChange(path),
        ),
      open: async (name) => {
        await this.noteFileRead(name);
        return files.open(name);
      },
      write: async (name, mode, fill) => {
        const cell = this.runningCell();
        if (cell && (keepsRows(mode) || mode === 'ignore'))
          this.dependencies.noteStoredRead(cell, resources.file(name));
        const written = files.write(name, mode, fill);
        this.writes = Promise.allSettled([this.writes, written]).then(() => {});
        if (!(await written)) return false;
        this.noteFileChange(name, cell);
        return true;
      },
    };
  }

  noteFileChange(name: string, writer?: string): void {
    for (const wider of this.fileNames.noteChanged(name)) this.dependencies.noteStoredChange(resources.file(wider));
    this.dependencies.noteStoredChange(resources.file(name), writer);
    this.onChange();
  }

  noteTableUse(event: StoreEvent): void {
    const [cell, name] = [this.runningCell(), resources.table(event.name)];
    if (event.type === 'changed' && !event.hasNewRows) return;
    const isRead = event.type === 'read' || event.keepsBlocks;
    if (isRead && cell) this.dependencies.noteStoredRead(cell, name);
    if (event.type === 'read') return;
    this.dependencies.noteStoredChange(name, cell);
    this.onChange();
  }

  private async noteFileRead(name: string): Promise<void> {
    const cell = this.runningCell();
    if (!cell) return;
    for (const read of await this.fileNames.noteOpened(name))
      this.dependencies.noteStoredRead(cell, resources.file(read));
  }

  /** The folders around it are changed by the same cell, which may have read them before it tidied up. */
  private notePathChange(path: string): void {
    for (const name of [...this.fileNames.noteChanged(path), path])
      this.dependencies.noteStoredChange(resources.file(name), this.runningCell());
    this.onChange();
  }
}
