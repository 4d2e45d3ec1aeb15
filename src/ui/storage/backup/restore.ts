import { KindlingError, toErrorData } from '../../../engine/core/common/errors.ts';
import { segmentsOf, toPortable, type PortableUnit } from '../../../io/tables/catalog/entry.ts';
import { checkName, withSuffix } from '../../../io/tables/catalog/file-names.ts';
import { unitMargin } from '../../../io/tables/catalog/overview.ts';
import { restoreUnit } from '../../../io/tables/operators/backup.ts';
import { checkTable } from '../../../io/tables/operators/maintenance.ts';
import { countOf } from '../../common/format.ts';
import type { Outcome } from '../../components/callout.tsx';
import { importNotebook } from '../../persistence/notebook-store.ts';
import { findFile, saveFile } from '../../persistence/user-files.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { openArchive, type Archive, type BackupIndex } from './archive.ts';
import { describeCounts } from './back-up.ts';

const COMPARED_BYTES = 4 * 2 ** 20;

/** The name under which something was restored, or undefined if the same is there already. */
type Restored = Promise<string | undefined>;

interface RestoreContext {
  workspace: Workspace;
  archive: Archive;
  run: number;
}

/** Tries a name, then that name marked "restored", "restored 2" and so on, until one is free or has the same contents. */
async function findName(
  mark: (suffix: string) => string,
  compare: (name: string) => Promise<'free' | 'same' | 'taken'>,
): Restored {
  for (let copy = 0; ; copy++) {
    const name = mark(copy === 0 ? '' : `_restored${copy > 1 ? `_${copy}` : ''}`);
    const outcome = await compare(name);
    if (outcome !== 'taken') return outcome === 'free' ? name : undefined;
  }
}

async function haveSameBytes(a: Blob, b: Blob): Promise<boolean> {
  if (a.size !== b.size) return false;
  for (let start = 0; start < a.size; start += COMPARED_BYTES) {
    const [left, right] = await Promise.all(
      [a, b].map((blob) => blob.slice(start, start + COMPARED_BYTES).arrayBuffer()),
    );
    if (indexedDB.cmp(left, right) !== 0) return false;
  }
  return true;
}

async function restoreNotebook(
  { archive }: RestoreContext,
  { path, history, ...rest }: BackupIndex['notebooks'][number],
): Restored {
  const read = async (at: string): Promise<string> => (await archive.read(at)).text();
  const markdown = await read(path);
  const reads = await Promise.allSettled(
    history.map(async ({ path: at, ...version }) => ({ ...version, markdown: await read(at) })),
  );
  const versions = reads.flatMap((result) => (result.status === 'fulfilled' ? result.value : []));
  const isNew = await importNotebook({ ...rest, markdown }, versions);
  if (versions.length < history.length) {
    throw new KindlingError(
      `Its text is back, but damage has cost ${countOf(history.length - versions.length, 'earlier version')}.`,
    );
  }
  return isNew ? rest.title : undefined;
}

async function restoreFile(
  { archive, workspace }: RestoreContext,
  { name, isWritten, path }: BackupIndex['files'][number],
): Restored {
  const content = await archive.read(path);
  const free = await findName(
    (suffix) => name.replace(/(\.\w+)?(\.gz)?$/, `${suffix}$&`),
    async (candidate) => {
      const present = await findFile(candidate);
      if (!present) return 'free';
      return (await haveSameBytes(present.content, content)) ? 'same' : 'taken';
    },
  );
  if (free === undefined) return undefined;
  const failure = await saveFile(free, content, { isWritten });
  workspace.runner.fileChanged(free);
  if (failure)
    throw new KindlingError(`It can be used until the page is reloaded, but could not be kept (${failure}).`);
  return free;
}

async function restoreTable(
  { archive, workspace, run }: RestoreContext,
  { unit, paths }: BackupIndex['units'][number],
): Restored {
  const { storage } = workspace.runner.manager.services;
  checkName('Its name', unit.name);
  if (paths.length !== segmentsOf(unit).length) throw new KindlingError('The backup lacks some of its segments.');
  const contentsOf = (any: PortableUnit): string => JSON.stringify(toPortable({ ...any, name: '' }));
  const name = await findName(
    (suffix) => withSuffix(unit.name, suffix),
    async (candidate) => {
      const present = await (await storage.store()).peek(candidate);
      if (typeof present === 'string') return present === 'absent' ? 'free' : 'taken';
      if (contentsOf(present.unit) !== contentsOf(unit)) return 'taken';
      // A table that has lost too many shards to be read does not count as the same, so its backup is restored.
      const { damagedFiles } = await storage.cluster.runAction(checkTable([], { name: candidate }), run);
      return unitMargin(present.unit, new Set(damagedFiles)) >= 0 ? 'same' : 'taken';
    },
  );
  if (name === undefined) return undefined;
  const contents: Blob[] = [];
  for (const path of paths) contents.push(await archive.read(path));
  await storage.cluster.runAction(restoreUnit([], { unit: { ...unit, name }, contents }), run);
  return name;
}

/** Adds a backup's contents to what is stored in this browser. It replaces nothing and runs no cell. */
export async function restoreBackup(workspace: Workspace, file: File, run: number): Promise<Outcome> {
  const context = { workspace, archive: await openArchive(file), run };
  const { units, notebooks, files } = context.archive.index;
  const counts = { units: 0, notebooks: 0, files: 0 };
  const remarks: string[] = [];
  let unchanged = 0;

  async function attempt(kind: keyof BackupIndex, name: string, restoring: Restored): Promise<void> {
    try {
      const restored = await restoring;
      if (restored === undefined) unchanged++;
      else counts[kind]++;
      if (restored !== undefined && restored !== name)
        remarks.push(`"${name}" here is another one, and was kept. The backup's is now "${restored}".`);
    } catch (error) {
      if (toErrorData(error).name === 'CancelledError') throw error;
      remarks.push(`"${name}" was not restored: ${toErrorData(error).message}`);
    }
  }

  for (const each of notebooks.toReversed()) await attempt('notebooks', each.title, restoreNotebook(context, each));
  for (const each of files) await attempt('files', each.name, restoreFile(context, each));
  for (const each of units) await attempt('units', each.unit.name, restoreTable(context, each));
  const summary = `Restored ${describeCounts(counts)}.${unchanged > 0 ? ` Already here: ${countOf(unchanged, 'item')}.` : ''}`;
  return { tone: remarks.length > 0 ? 'warning' : 'info', text: [summary, ...remarks].join('\n') };
}
