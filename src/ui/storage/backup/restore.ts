import { KindlingError, toErrorData } from '../../../engine/core/common/errors.ts';
import { fingerprint } from '../../../engine/core/common/fingerprint.ts';
import { decodeValue, encodeValue } from '../../../engine/data/values/codec.ts';
import { isNamed, type StoredName } from '../../../engine/sampling/dial-setting.ts';
import { splitSampleName, type Sample } from '../../../engine/sampling/sample-names.ts';
import type { Document } from '../../../io/documents/backend.ts';
import { segmentsOf, toPortable, type PortableUnit } from '../../../io/tables/catalog/entry.ts';
import { checkName, withSuffix } from '../../../io/tables/catalog/file-names.ts';
import { unitMargin } from '../../../io/tables/catalog/overview.ts';
import { DEFAULT_SETTINGS, type StorageSettings } from '../../../io/tables/catalog/usage.ts';
import { restoreUnit } from '../../../io/tables/operators/backup.ts';
import { checkTable } from '../../../io/tables/operators/maintenance.ts';
import { countOf } from '../../common/format.ts';
import type { Outcome } from '../../components/callout.tsx';
import { areSameFiles, haveSameBytes, renameFiles, withFileSuffix } from '../../persistence/file-copies.ts';
import { groupFiles } from '../../persistence/file-groups.ts';
import { importNotebook, jupyterFiles } from '../../persistence/notebook-store.ts';
import { withPythonAsProse } from '../../persistence/python-prose.ts';
import { addUserFiles, findFiles, type NewFile } from '../../persistence/user-files.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { openArchive, type Archive, type BackupIndex } from './archive.ts';
import { describeCounts, type Counts } from './counts.ts';
import type { Backup } from './find-backup.ts';
import { openStores, type Stores } from './stores.ts';

const COUNTED_AS = { file: 'files', table: 'units', collection: 'collections' } as const;

/** The name that something from the backup has here. It is not new if the same was there already. */
type Restored = Promise<{ name: string; isNew: boolean }>;

interface RestoreContext extends Stores {
  workspace: Workspace;
  archive: Archive;
  run: number;
  /** From a notebook's id in the backup to its id here. */
  notebookIds: Map<string, string>;
}

/** Tries a name, then that name marked "restored", "restored 2" and so on, until one is free or has the same contents. */
async function findName(
  mark: (suffix: string) => string,
  compare: (name: string) => Promise<'free' | 'same' | 'taken'>,
): Restored {
  for (let copy = 0; ; copy++) {
    const name = mark(copy === 0 ? '' : `_restored${copy > 1 ? `_${copy}` : ''}`);
    const outcome = await compare(name);
    if (outcome !== 'taken') return { name, isNew: outcome === 'free' };
  }
}

/** The mark of a sample stays at the end, where it keeps its meaning. */
function withNameSuffix(name: string, suffix: string): string {
  const [stem, mark] = splitSampleName(name);
  return withSuffix(stem, suffix + mark);
}

async function restoreNotebook(
  { archive, notebookIds }: RestoreContext,
  { id: formerId, path, history, jupyter, ...rest }: BackupIndex['notebooks'][number],
): Restored {
  const read = async (at: string): Promise<string> => (await archive.read(at)).text();
  const markdown = await read(path);
  const reads = await Promise.allSettled(
    history.map(async ({ path: at, ...version }) => ({ ...version, markdown: await read(at) })),
  );
  const versions = reads.flatMap((result) => (result.status === 'fulfilled' ? result.value : []));
  const originals = await Promise.all(jupyter?.paths.map(read) ?? []).catch(() => undefined);
  const [file, update] = (originals ?? []).map((text) => {
    const key = fingerprint(text);
    jupyterFiles.set(key, text);
    return key;
  });
  const source = jupyter && file ? { name: jupyter.name, positions: jupyter.positions, file, update } : undefined;
  const content = { ...rest, markdown, jupyter: source };
  const current = archive.predatesPython ? withPythonAsProse(content, versions) : { notebook: content, versions };
  const { id, isNew } = await importNotebook(current.notebook, current.versions);
  if (formerId) notebookIds.set(formerId, id);
  if (!originals) throw new KindlingError('Its text is back, but damage has cost the metadata of its Jupyter file.');
  if (versions.length < history.length) {
    throw new KindlingError(
      `Its text is back, but damage has cost ${countOf(history.length - versions.length, 'earlier version')}.`,
    );
  }
  return { name: rest.title, isNew };
}

/** Restores a file, or a folder as a whole: its parts must never mix with those of another folder. */
async function restoreFiles(
  { archive, workspace, notebookIds }: RestoreContext,
  original: string,
  entries: BackupIndex['files'],
): Restored {
  const files: NewFile[] = [];
  for (const { name, isWritten, writer, path } of entries)
    files.push({
      name,
      isWritten,
      writer: writer && (notebookIds.get(writer) ?? writer),
      content: await archive.read(path),
    });
  const { name, isNew } = await findName(
    (suffix) => withFileSuffix(original, suffix),
    async (candidate) => {
      const present = await findFiles(candidate);
      if (present.length === 0) return 'free';
      return (await areSameFiles(present, renameFiles(files, original, candidate))) ? 'same' : 'taken';
    },
  );
  if (!isNew) return { name, isNew };
  const failure = await addUserFiles(name, renameFiles(files, original, name));
  workspace.runner.fileChanged(name);
  if (failure)
    throw new KindlingError(`It can be used until the page is reloaded, but could not be kept (${failure}).`);
  return { name, isNew };
}

async function restoreCollection(
  { archive, documents, workspace }: RestoreContext,
  entry: BackupIndex['collections'][number],
): Restored {
  const content = await archive.read(entry.path);
  const { name, isNew } = await findName(
    (suffix) => (suffix ? withNameSuffix(entry.name, suffix) : entry.name),
    async (candidate) => {
      const present = await documents.find(candidate, {}, {});
      if (present.length === 0) return 'free';
      return (await haveSameBytes(new Blob([encodeValue(present).slice()]), content)) ? 'same' : 'taken';
    },
  );
  if (!isNew) return { name, isNew };
  await documents.put(name, decodeValue(new Uint8Array(await content.arrayBuffer())) as Document[]);
  workspace.runner.collectionChanged(name);
  return { name, isNew };
}

async function restoreTable(
  { archive, storage, run }: RestoreContext,
  { unit, paths }: BackupIndex['units'][number],
): Restored {
  checkName('Its name', unit.name);
  if (paths.length !== segmentsOf(unit).length) throw new KindlingError('The backup lacks some of its segments.');
  const contentsOf = (any: PortableUnit): string => JSON.stringify(toPortable({ ...any, name: '' }));
  const { name, isNew } = await findName(
    (suffix) => withNameSuffix(unit.name, suffix),
    async (candidate) => {
      const present = await (await storage.store()).peek(candidate);
      if (typeof present === 'string') return present === 'absent' ? 'free' : 'taken';
      if (contentsOf(present.unit) !== contentsOf(unit)) return 'taken';
      // A table that has lost too many shards to be read does not count as the same, so its backup is restored.
      const { damagedFiles } = await storage.cluster.runAction(checkTable([], { name: candidate }), run);
      return unitMargin(present.unit, new Set(damagedFiles)) >= 0 ? 'same' : 'taken';
    },
  );
  if (!isNew) return { name, isNew };
  const contents: Blob[] = [];
  for (const path of paths) contents.push(await archive.read(path));
  await storage.cluster.runAction(restoreUnit([], { unit: { ...unit, name }, contents }), run);
  return { name, isNew };
}

/** Settings that the user chose in this browser stay. Gives what there is to say. */
async function restoreSettings({ storage }: RestoreContext, settings: StorageSettings | undefined): Promise<string[]> {
  const equals = (a: StorageSettings, b: StorageSettings): boolean =>
    a.idleSeconds === b.idleSeconds && a.hotReads === b.hotReads;
  if (!settings || equals(settings, DEFAULT_SETTINGS)) return [];
  const store = await storage.store();
  const present = (await store.overview()).settings;
  if (equals(present, DEFAULT_SETTINGS)) await store.configure(settings);
  else if (!equals(present, settings))
    return ["The setting for when to encode tables is not the backup's, and was kept."];
  return [];
}

/** Adds a backup's contents to what is stored in this browser. It replaces nothing and runs no cell. */
export async function restoreBackup(workspace: Workspace, backup: Backup, run: number): Promise<Outcome> {
  const context = {
    ...openStores(workspace),
    workspace,
    archive: await openArchive(backup),
    run,
    notebookIds: new Map(),
  };
  const { units, notebooks, files, collections, settings } = context.archive.index;
  const counts: Counts = { units: 0, collections: 0, notebooks: 0, files: 0 };
  const remarks: string[] = [];
  const placed: { original: StoredName; name: string; sample?: Sample }[] = [];
  let unchanged = 0;

  async function attempt<T>(what: string, restoring: Promise<T>): Promise<T | undefined> {
    try {
      return await restoring;
    } catch (error) {
      if (toErrorData(error).name === 'CancelledError') throw error;
      remarks.push(`${what} was not restored: ${toErrorData(error).message}`);
      return undefined;
    }
  }

  async function count(kind: keyof Counts, name: string, restoring: Restored): Promise<Awaited<Restored> | undefined> {
    const restored = await attempt(`"${name}"`, restoring);
    if (!restored) return undefined;
    if (restored.isNew) counts[kind]++;
    else unchanged++;
    if (restored.isNew && restored.name !== name)
      remarks.push(`"${name}" here is another one, and was kept. The backup's is now "${restored.name}".`);
    return restored;
  }

  async function place(original: StoredName, sample: Sample | undefined, restoring: Restored): Promise<void> {
    const restored = await count(COUNTED_AS[original.kind], original.name, restoring);
    if (restored) placed.push({ original, name: restored.name, sample: restored.isNew ? sample : undefined });
  }

  for (const each of notebooks.toReversed()) await count('notebooks', each.title, restoreNotebook(context, each));
  for (const [name, group] of groupFiles(files))
    await place({ kind: 'file', name }, group[0].sample, restoreFiles(context, name, group));
  for (const each of collections)
    await place({ kind: 'collection', name: each.name }, each.sample, restoreCollection(context, each));
  for (const each of units)
    await place({ kind: 'table', name: each.unit.name }, each.sample, restoreTable(context, each));
  // A record holds only for the very data that it was made for, so each is made again. Its source may have a new name.
  for (const { original, name, sample } of placed) {
    if (!sample) continue;
    const { fraction, source } = sample;
    const moved =
      source && placed.find((other) => other.original.kind !== 'collection' && isNamed(other.original, source));
    const recording = context.samples.record({ ...original, name }, { fraction, source: moved ? moved.name : source });
    await attempt(`The source of "${name}"`, recording);
  }
  remarks.push(...((await attempt('The setting for when to encode tables', restoreSettings(context, settings))) ?? []));
  const summary = `Restored ${describeCounts(counts)}.${unchanged > 0 ? ` Already here: ${countOf(unchanged, 'item')}.` : ''}`;
  return { tone: remarks.length > 0 ? 'warning' : 'info', text: [summary, ...remarks].join('\n') };
}
