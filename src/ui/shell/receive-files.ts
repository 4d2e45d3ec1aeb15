import { toErrorData } from '../../engine/core/common/errors.ts';
import { countOf } from '../common/format.ts';
import { readDropped, readThroughHandle, type DiskItem, type Dropped } from '../files/disk-access.ts';
import { addFiles } from '../files/file-actions.ts';
import { findBackups, type Backup } from '../storage/backup/find-backup.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** What the user gave: by a drop, through the browser's picker of handles, or through the input for data or for notebooks. */
export type Given =
  { dropped: Dropped[] } | { handles: FileSystemHandle[] } | { files: File[] } | { notebooks: File[] };

const MARKDOWN = /^[^/]*\.(md|markdown)$/i;
/** By itself, or directly in a folder. */
const JUPYTER = /^(?<folder>[^/]+\/)?[^/]*\.ipynb$/i;

async function itemsOf(given: Given): Promise<DiskItem[]> {
  if ('dropped' in given) return readDropped(given.dropped);
  if (!('handles' in given))
    return ('files' in given ? given.files : given.notebooks).map((file) => ({ files: [file] }));
  return Promise.all(
    given.handles.map(async (handle) => ({ handle, files: await readThroughHandle(handle, handle.name) })),
  );
}

function notebooksAmong(files: File[], given: Given): File[] {
  if ('notebooks' in given && files.length === 1) return files;
  const opensMarkdown = 'dropped' in given || 'notebooks' in given;
  const found = files.filter(({ name }) => JUPYTER.test(name) || (opensMarkdown && MARKDOWN.test(name)));
  return found.sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
}

/** The first is opened last, and so stays open. Each opening clears the messages of the one before. */
async function openAll(workspace: Workspace, notebooks: File[]): Promise<void> {
  const problems: string[] = [];
  for (const file of notebooks.toReversed()) {
    await workspace.openFile(file);
    const problem = workspace.problem.get();
    if (problem) problems.unshift(problem);
  }
  const others = notebooks.length - problems.length - 1;
  if (others > 0) workspace.notice.set(`${countOf(others, 'more notebook')} came with this one: see Notebooks.`);
  if (problems.length > 0) workspace.problem.set(problems.join('\n'));
}

/** Opens notebooks, hands backups to `onBackups`, and adds the rest as data. */
export async function receiveFiles(
  workspace: Workspace,
  given: Given,
  onBackups: (backups: Backup[]) => void,
): Promise<void> {
  const items = await itemsOf(given).catch((error: unknown) => {
    workspace.problem.set(
      `${'dropped' in given ? 'The folder' : 'The file'} was not added: ${toErrorData(error).message}`,
    );
    return [];
  });
  const all = items.flatMap((item) => item.files);
  const { backups, others } = await findBackups(all);
  const notebooks = notebooksAmong(others, given);
  await openAll(workspace, notebooks);
  onBackups(backups);
  const data = new Set(others.filter((file) => !notebooks.includes(file)));
  // A notebook names its data from where it lies, so the folder that it is in is no part of their names.
  const rootOf = ({ files }: DiskItem): string | undefined =>
    files.map(({ name }) => JUPYTER.exec(name)?.groups!.folder).find(Boolean);
  await addFiles(
    workspace,
    items.map((item) => ({ ...item, root: rootOf(item), files: item.files.filter((file) => data.has(file)) })),
    { offersCells: !notebooks.some(({ name }) => JUPYTER.test(name)) },
  );
}
