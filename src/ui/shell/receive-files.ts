import { toErrorData } from '../../engine/core/common/errors.ts';
import { readDropped, readThroughHandle, type DiskItem, type Dropped } from '../files/disk-access.ts';
import { addFiles } from '../files/file-actions.ts';
import { findBackups, type Backup } from '../storage/backup/find-backup.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** What the user gave: by a drop, through the browser's picker of handles, or through a file input. */
export type Given = { dropped: Dropped[] } | { handles: FileSystemHandle[] } | { files: File[] };

function isNotebook({ name }: File): boolean {
  return /^[^/]*\.(md|markdown)$/i.test(name);
}

async function itemsOf(given: Given): Promise<DiskItem[]> {
  if ('dropped' in given) return readDropped(given.dropped);
  if ('files' in given) return given.files.map((file) => ({ files: [file] }));
  return Promise.all(
    given.handles.map(async (handle) => ({ handle, files: await readThroughHandle(handle, handle.name) })),
  );
}

/** Opens dropped notebooks, hands backups to `onBackups`, and adds the rest as data. */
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
  const files = items.flatMap((item) => item.files);
  const notebooks = 'dropped' in given ? files.filter(isNotebook) : [];
  for (const file of notebooks) await workspace.openFile(file);
  const { backups, others } = await findBackups(files.filter((file) => !notebooks.includes(file)));
  onBackups(backups);
  const data = new Set(others);
  await addFiles(
    workspace,
    items.map((item) => ({ ...item, files: item.files.filter((file) => data.has(file)) })),
  );
}
