import { RECORDS_COLLECTION } from '../../../api/session/sample-records.ts';
import { toErrorData } from '../../../engine/core/common/errors.ts';
import { encodeValue } from '../../../engine/data/values/codec.ts';
import type { StoredName } from '../../../engine/sampling/dial-setting.ts';
import { fractionInName, type Sample } from '../../../engine/sampling/sample-names.ts';
import { NO_STORAGE } from '../../../io/tables/nodes/storage-host.ts';
import { backUpUnit } from '../../../io/tables/operators/backup.ts';
import { download } from '../../common/download.ts';
import { countOf } from '../../common/format.ts';
import type { Outcome } from '../../components/callout.tsx';
import { isInPlace } from '../../persistence/disk-files.ts';
import { readStoredFiles } from '../../persistence/file-database.ts';
import { groupFiles } from '../../persistence/file-groups.ts';
import { postponeReminder } from '../../persistence/lasting-storage.ts';
import {
  jupyterFilesOf,
  listAllNotebooks,
  readJupyterFile,
  readVersion,
  type StoredNotebook,
} from '../../persistence/notebook-store.ts';
import { refreshFiles, userFiles } from '../../persistence/user-files.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { ArchiveWriter, type BackupIndex } from './archive.ts';
import { countsIn, describeCounts } from './counts.ts';
import { BACKUP_PREFIX } from './find-backup.ts';
import { openStores } from './stores.ts';

/** Anything that cannot be read is listed in the outcome, and the rest is still backed up. */
export async function downloadBackup(workspace: Workspace, run: number): Promise<Outcome> {
  const { storage, documents, samples } = openStores(workspace);
  const archive = new ArchiveWriter();
  const index: BackupIndex = { notebooks: [], files: [], units: [], collections: [] };
  const omissions: string[] = [];
  const attempt = (what: string, add: () => Promise<unknown>): Promise<unknown> =>
    add().catch((error: unknown) => {
      const { name, message } = toErrorData(error);
      if (name === 'CancelledError') throw error;
      if (name !== NO_STORAGE) omissions.push(`Not in it: ${what}. ${message}`);
    });

  async function addJupyterFiles(notebook: StoredNotebook): Promise<BackupIndex['notebooks'][number]['jupyter']> {
    if (!notebook.jupyter) return undefined;
    const { name, positions } = notebook.jupyter;
    const paths: string[] = [];
    for (const file of jupyterFilesOf(notebook)) {
      const text = await readJupyterFile(file);
      if (text !== undefined) paths.push(await archive.add('jupyter-originals', name, new Blob([text])));
    }
    return { name, positions, paths };
  }

  async function addNotebook(notebook: StoredNotebook): Promise<void> {
    const { id, title, markdown, origin, savedAt, deletedAt, history } = notebook;
    const add = (folder: string, text: string): Promise<string> => archive.add(folder, `${title}.md`, new Blob([text]));
    const path = await add(deletedAt ? 'deleted-notebooks' : 'notebooks', markdown);
    const versions: BackupIndex['notebooks'][number]['history'] = [];
    const entry: BackupIndex['notebooks'][number] = { id, title, path, origin, savedAt, deletedAt, history: versions };
    index.notebooks.push(entry);
    await attempt(`the Jupyter file of "${title}"`, async () => (entry.jupyter = await addJupyterFiles(notebook)));
    for (const version of history) {
      await attempt(`an earlier version of "${title}"`, async () =>
        versions.push({ ...version, path: await add('history', await readVersion(id, version.id)) }),
      );
    }
  }

  async function sampleIn(kind: StoredName['kind'], name: string): Promise<Sample | undefined> {
    if (fractionInName(name) === undefined) return undefined;
    return (await samples.sampleIn({ kind, name })) ?? { fraction: 1 };
  }

  async function addCollection(name: string): Promise<void> {
    const found = await documents.find(name, {}, {});
    if (found.length === 0) return;
    const path = await archive.add('collections', `${name}.documents`, new Blob([encodeValue(found).slice()]));
    index.collections.push({ name, path, sample: await sampleIn('collection', name) });
  }

  async function addUnit(name: string): Promise<void> {
    const { unit, contents } = await storage.cluster.runAction(backUpUnit([], { name }), run);
    const paths: string[] = [];
    for (const content of contents) paths.push(await archive.add('tables', `${name}.segment`, content));
    index.units.push({ unit, paths, sample: await sampleIn('table', name) });
  }

  const open = workspace.notebook.get();
  await open.autosave.flush();
  // Edits that could not be saved are the ones most in need of a backup.
  if (open.autosave.state.get().isDirty)
    await addNotebook({ ...open.content, id: '', savedAt: Date.now(), history: [] });
  await attempt('the notebooks', async () => {
    for (const notebook of await listAllNotebooks()) await addNotebook(notebook);
  });
  // `refreshFiles` treats a failed read as an empty store, which would make the backup look complete.
  await attempt('the files', readStoredFiles);
  await refreshFiles();
  for (const name of groupFiles(userFiles.get().filter(isInPlace)).keys())
    omissions.push(`Not in it: ${name}. It is read from your disk, where it stays.`);
  for (const { name, isWritten, writer, content } of userFiles.get()) {
    if (!(content instanceof Blob)) continue;
    await attempt(name, async () =>
      index.files.push({
        name,
        isWritten,
        writer,
        path: await archive.add('files', name, content),
        sample: await sampleIn('file', name),
      }),
    );
  }
  await attempt('the collections', async () => {
    for (const name of await documents.collections())
      if (name !== RECORDS_COLLECTION) await attempt(name, () => addCollection(name));
  });
  await attempt('the tables', async () => {
    const store = await storage.store();
    for (const { unit } of await store.list()) await attempt(unit.name, () => addUnit(unit.name));
    const { unreadable, settings } = await store.overview();
    index.settings = settings;
    if (unreadable > 0)
      omissions.push(`Not in it: ${countOf(unreadable, 'table')} whose catalogue entry cannot be read.`);
  });

  download(`${BACKUP_PREFIX}${new Date().toISOString().slice(0, 10)}.zip`, await archive.finish(index));
  postponeReminder();
  return {
    tone: omissions.length > 0 ? 'warning' : 'info',
    text: [`The backup holds ${describeCounts(countsIn(index))}.`, ...omissions].join('\n'),
  };
}
