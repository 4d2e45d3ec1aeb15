// Writes in the browser. A draft is stored among the user's files in one transaction, once it is complete.
import { KindlingError, toErrorData } from '../../engine/core/common/errors.ts';
import { alreadyExists, changedMeanwhile, keepsRows, replacedBy } from '../../engine/core/host/drafts.ts';
import type { Draft, Existing, WriteMode } from '../../engine/core/host/drafts.ts';
import { folderNameOf } from '../persistence/file-groups.ts';
import { withSpillSpace, type Spill } from '../persistence/spill-space.ts';
import { findFiles, listFiles, storeFiles, type NewFile, type UserFile } from '../persistence/user-files.ts';

/** A draft holds no more than about this in memory. */
const SPILL_BYTES = 16 * 2 ** 20;

const TABLE_FILE = /^([^/]+=[^/]*\/)*part-[^/]*$/;

interface Target {
  name: string;
  mode: WriteMode;
  /** The id of the notebook. */
  writer: string | undefined;
}

export function addedByUser(name: string, kind: string): KindlingError {
  return new KindlingError(`"${name}" is a ${kind} that you added. Remove it under Files, or write to another name.`);
}

/** With no mode a notebook may replace its own output, so that its cells can run again. No mode changes an added file. */
function checkChangeable({ name, mode, writer }: Target, present: UserFile): void {
  if (!present.isWritten) throw addedByUser(name, present.name === name ? 'file' : 'folder');
  if (present.name !== name && !TABLE_FILE.test(present.name.slice(name.length + 1))) {
    throw new KindlingError(
      `"${name}" is a folder that holds "${present.name}", which is no part of a table. Remove that, or write to another name.`,
    );
  }
  if (mode === 'error' || mode === 'ignore') throw alreadyExists(name);
  if (mode === undefined && present.writer !== undefined && present.writer !== writer) {
    throw new KindlingError(
      `"${name}" was written by another notebook. Choose another name, or pass { mode: 'overwrite' }.`,
    );
  }
}

export function explain(name: string, error: unknown): never {
  if (error instanceof KindlingError) throw error;
  const { name: kind, message } = toErrorData(error);
  throw new KindlingError(
    `"${name}" was not written, since the browser could not store it (${message || kind}). ` +
      'Remove files or tables that you no longer need, and check that this site may store data.',
  );
}

class BrowserDraft implements Draft {
  readonly existing: Existing | undefined;
  private readonly files = new Map<string, { stored: Blob[]; pending: Uint8Array<ArrayBuffer>[] }>();
  private pendingBytes = 0;

  constructor(
    private readonly target: Target,
    private readonly before: UserFile[],
    private readonly spill: Spill,
  ) {
    if (!keepsRows(target.mode) || before.length === 0) return;
    this.existing = before[0].name === target.name ? {} : { files: before.map((file) => this.pathOf(file)) };
  }

  async start({ isFolder, keptBytes }: { isFolder: boolean; keptBytes: number }): Promise<void> {
    this.files.clear();
    this.pendingBytes = 0;
    const stored = keptBytes > 0 ? [(this.before[0].content as Blob).slice(0, keptBytes)] : [];
    if (!isFolder) this.files.set('', { stored, pending: [] });
    await this.spill.clear();
  }

  async add(path: string, chunks: Uint8Array<ArrayBuffer>[]): Promise<void> {
    if (!this.files.has(path)) this.files.set(path, { stored: [], pending: [] });
    for (const chunk of chunks) {
      this.files.get(path)!.pending.push(chunk);
      this.pendingBytes += chunk.length;
    }
    if (this.pendingBytes >= SPILL_BYTES)
      await this.spillPending().catch((error: unknown) => explain(this.target.name, error));
  }

  /** What is to be there in place of `present`. */
  commitOver(present: UserFile[]): (NewFile | UserFile)[] {
    const { name, mode, writer } = this.target;
    for (const file of present) checkChangeable(this.target, file);
    const added = Array.from(this.files, ([path, { stored, pending }]) => {
      return {
        name: path === '' ? name : `${name}/${path}`,
        content: new Blob([...stored, ...pending]),
        isWritten: true,
        writer,
      };
    });
    if (!keepsRows(mode)) return added;
    const versions = new Set(this.before.map(({ version }) => version));
    if (present.length !== versions.size || present.some(({ version }) => !versions.has(version)))
      throw changedMeanwhile(name);
    if (!this.existing?.files) return added;
    const replaced = new Set(mode === 'dynamic' ? replacedBy(this.files.keys(), this.existing.files) : []);
    return [...present.filter((file) => !replaced.has(this.pathOf(file))), ...added];
  }

  private pathOf(file: UserFile): string {
    return file.name.slice(this.target.name.length + 1);
  }

  /** All the files share one record, since there may be thousands. */
  private async spillPending(): Promise<void> {
    const files = [...this.files.values()].filter(({ pending }) => pending.length > 0);
    const spilled = await this.spill.store(new Blob(files.flatMap(({ pending }) => pending)));
    let start = 0;
    for (const { stored, pending } of files) {
      const end = pending.splice(0).reduce((sum, { length }) => sum + length, start);
      stored.push(spilled.slice(start, end));
      start = end;
    }
    this.pendingBytes = 0;
  }
}

export async function writeInBrowser(target: Target, fill: (draft: Draft) => Promise<void>): Promise<boolean> {
  const { name, mode } = target;
  const [named, around] = await Promise.all([listFiles(name), findFiles(folderNameOf(name))]).catch((error: unknown) =>
    explain(name, error),
  );
  const before = named.filter((file) => file.name === name || file.name.startsWith(`${name}/`));
  if (mode === 'ignore' && before.length > 0) return false;
  for (const file of before) checkChangeable(target, file);
  if (around.some(({ isWritten }) => !isWritten)) throw addedByUser(folderNameOf(name), 'folder');
  await withSpillSpace(async (spill) => {
    const draft = new BrowserDraft(target, before, spill);
    await fill(draft);
    await storeFiles(name, (present) => draft.commitOver(present)).catch((error: unknown) => explain(name, error));
  });
  return true;
}
