// The user's files, for a program's `open` and `os`. As for writers, what the user added can be read and never changed.
import { readBrowserFile } from '../../engine/core/host/browser-files.ts';
import { accessError, namesChangedBy } from '../../engine/core/host/file-access.ts';
import type { FileAccess, FileChange, FileStatus, Places } from '../../engine/core/host/file-access.ts';
import { lastSegmentOf, parentOf, segmentsOf } from '../../engine/core/host/file-names.ts';
import { isSample, refuseSamples, type FileRef } from '../../engine/core/host/host.ts';
import { folderNameOf } from '../persistence/file-groups.ts';
import { listFiles, refreshFiles, storeFiles, userFiles } from '../persistence/user-files.ts';
import { EditedFile } from './edited-file.ts';
import { addedByUser, explain } from './file-drafts.ts';
import { checkWritten, FileEdits } from './file-edits.ts';
import { FileView } from './file-view.ts';
import { samples } from './open-files.ts';

/** Colab starts in `/content`, so the paths of its notebooks find the files that were added. */
const PLACES: Places = { start: '/content', home: '/content', temporary: '/tmp', isDisk: false };

const QUOTED_FILE_NAME = /(['"])([^'"\n:*]{1,200}\.[a-z]\w{0,7})\1/gi;

interface Notebook {
  open(name: string): Promise<FileRef>;
  writer(): string | undefined;
  /** Its text, if it was published. */
  published(): string | undefined;
}

class BrowserFiles {
  readonly edits = new FileEdits((step) => this.inTurn(step));
  /** Those that programs made or emptied. They last as long as the tab. */
  private readonly folders = new Set<string>();
  private latest: FileView | undefined;
  private lastChange = 0;
  private busy: Promise<unknown> = refreshFiles();

  constructor(private readonly notebook: Notebook) {}

  inTurn<T>(step: () => Promise<T>): Promise<T> {
    const result = this.busy.then(step);
    this.busy = result.catch(() => {});
    return result;
  }

  private get view(): FileView {
    if (this.latest?.files !== userFiles.get()) this.latest = new FileView(userFiles.get(), this.latest);
    return this.latest;
  }

  async status(name: string): Promise<FileStatus | undefined> {
    const folder = { kind: 'folder', size: 0, modified: Math.max(this.lastChange, this.view.made) } as const;
    const edited = this.edits.files.get(name);
    if (edited) return { kind: 'file', size: edited.size, modified: edited.modified };
    if (isSample(name)) return (await samples.kindOf(name)) === 'folder' ? folder : this.statusOfOpened(name);
    const stored = await this.view.status(name);
    if (stored?.kind === 'folder' || this.folders.has(name)) return folder;
    if (this.view.fileAt(name)?.isWritten) return stored;
    // A server cannot be asked what it has, so beside a published notebook only the names in its text are looked for.
    for (const [, , quoted] of this.notebook.published()?.matchAll(QUOTED_FILE_NAME) ?? []) {
      const mentioned = segmentsOf(quoted).join('/');
      const found = `${mentioned}/`.startsWith(`${name}/`) && (await this.statusOfOpened(mentioned));
      if (found) return mentioned === name ? found : folder;
    }
    return stored;
  }

  async list(folder: string): Promise<string[]> {
    const stored = await (isSample(folder) ? samples : this.view.tree).list(folder);
    const others = [...this.folders, ...this.edits.files.keys()].filter((name) => parentOf(name) === folder);
    return [...new Set([...stored.map(({ name }) => name), ...others.map(lastSegmentOf)])].sort();
  }

  async read(name: string, start: number, end: number): Promise<Uint8Array> {
    const edited = this.edits.files.get(name)?.content;
    if (edited) return new Uint8Array(await edited.slice(start, end).arrayBuffer());
    if (this.view.markers.has(name) && !this.view.fileAt(name)) return new Uint8Array();
    return readBrowserFile(await this.notebook.open(name), start, end);
  }

  async change(name: string, change: FileChange): Promise<void> {
    for (const changed of namesChangedBy(name, change)) this.checkChangeable(changed);
    if (change.kind === 'write' || change.kind === 'resize') await this.edit(name, change);
    else if (change.kind === 'makeFolder') this.folders.add(name);
    else if (change.kind === 'removeFile') await this.removeFile(name);
    else if (change.kind === 'rename') await this.rename(name, change.to);
    else if ((await this.list(name)).length > 0) throw accessError('ENOTEMPTY');
    else this.folders.delete(name);
    // A folder stays when its last file goes.
    for (let folder = parentOf(name); folder !== ''; folder = parentOf(folder)) this.folders.add(folder);
    this.lastChange = Date.now();
  }

  private statusOfOpened(name: string): Promise<FileStatus | undefined> {
    return this.notebook.open(name).then(
      ({ size }) => ({ kind: 'file', size, modified: 0 }),
      () => undefined,
    );
  }

  private checkChangeable(name: string): void {
    if (name === '' || segmentsOf(name).join('/') !== name || segmentsOf(name).includes('..'))
      throw accessError('EACCES');
    refuseSamples(name);
    if (this.view.fileAt(name)?.isWritten === false) throw accessError('EACCES', addedByUser(name, 'file').message);
    const table = folderNameOf(name);
    if (table !== name && this.view.files.some((file) => !file.isWritten && folderNameOf(file.name) === table))
      throw accessError('EACCES', addedByUser(table, 'folder').message);
  }

  /** A cell may replace another notebook's output, as a writer may. Tidying up a folder must not take it too. */
  private checkRemovable(name: string): void {
    const writer = (this.edits.files.get(name) ?? this.view.fileAt(name))?.writer;
    if (writer === undefined || writer === this.notebook.writer()) return;
    throw accessError(
      'EACCES',
      `"${folderNameOf(name)}" was written by another notebook, so this one cannot remove or rename it. ` +
        'Remove it under Files, overwrite it, or use another name.',
    );
  }

  private async edit(name: string, change: Extract<FileChange, { kind: 'write' | 'resize' }>): Promise<void> {
    let file = this.edits.files.get(name);
    if (!file) {
      const keepsBytes = change.kind === 'write' || change.size > 0;
      const content = keepsBytes ? ((await this.notebook.open(name)).content as Blob) : new Blob();
      file = new EditedFile(content, this.notebook.writer());
    }
    if (change.kind === 'write') file.write(change.position, change.bytes);
    else file.resize(change.size);
    this.edits.keep(name, file);
  }

  private async removeFile(name: string): Promise<void> {
    this.checkRemovable(name);
    this.edits.files.delete(name);
    const stored = this.view.fileAt(name);
    if (!stored) return;
    await storeFiles(stored.name, (present) => {
      checkWritten(present);
      return present.filter((file) => file.name !== stored.name);
    }).catch((error: unknown) => explain(name, error));
  }

  /** The copy is stored before the original goes, so that a failure loses nothing. */
  private async rename(from: string, to: string): Promise<void> {
    const isMoved = (name: string): boolean => `${name}/`.startsWith(`${from}/`);
    const moved = (name: string): string => to + name.slice(from.length);
    if ((await this.list(to)).length > 0) throw accessError('ENOTEMPTY');
    await this.edits.store();
    const files = (await listFiles(from)).filter(({ name }) => isMoved(name));
    for (const { name } of files) {
      for (const changed of [name, moved(name)]) this.checkChangeable(changed);
      this.checkRemovable(name);
    }
    const writer = this.notebook.writer();
    const copies = files.map(({ name, content }) => ({
      name: moved(name),
      content: content as Blob,
      isWritten: true,
      writer,
    }));
    for (const [name, replacement] of [
      [to, copies],
      [from, []],
    ] as const) {
      await storeFiles(name, (present) => {
        checkWritten(present);
        return [...replacement];
      }).catch((error: unknown) => explain(name, error));
    }
    for (const folder of [...this.folders].filter(isMoved)) {
      this.folders.delete(folder);
      this.folders.add(moved(folder));
    }
  }
}

export function browserAccess(notebook: Notebook): FileAccess {
  const files = new BrowserFiles(notebook);
  return {
    places: async () => PLACES,
    status: (name) => files.inTurn(() => files.status(name)),
    list: (folder) => files.inTurn(() => files.list(folder)),
    read: (name, start, end) => files.inTurn(() => files.read(name, start, end)),
    change: (name, change) => files.inTurn(() => files.change(name, change)),
    flush: () => files.inTurn(() => files.edits.store()),
  };
}
