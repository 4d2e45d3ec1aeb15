// What the user can do about a file or folder that is read in place.
import { KindlingError, toErrorData } from '../../engine/core/common/errors.ts';
import { formatBytes } from '../../engine/core/common/format.ts';
import { checkOnDisk, handleAt, type DiskHandle } from '../persistence/disk-files.ts';
import { readHandle, type DiskFile } from '../persistence/file-database.ts';
import { renameFiles } from '../persistence/file-copies.ts';
import { groupFiles, totalSize } from '../persistence/file-groups.ts';
import { keepCopy, refreshFiles, type ListedFile } from '../persistence/user-files.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { readThroughHandle } from './disk-access.ts';
import { leaveOnDisk } from './file-actions.ts';

/** Asks for permission, so it needs a click. */
async function permit(name: string): Promise<DiskHandle> {
  const handle = (await readHandle(name)) as DiskHandle | undefined;
  if ((await handle?.requestPermission()) === 'granted') return handle!;
  throw new KindlingError('The browser gave no permission. Try again, or drop it on the page.');
}

function reporting(workspace: Workspace, outcome: string, action: Promise<void>): Promise<void> {
  return action.catch((error: unknown) => {
    const { name, message } = toErrorData(error);
    workspace.problem.set(`${outcome} ${message || name}`);
  });
}

export function reconnect(workspace: Workspace, { name, files }: ListedFile): Promise<void> {
  const act = async (): Promise<void> => {
    await permit(name);
    await checkOnDisk(name, files);
    // The permission also covers the other files of a dropped folder, which are checked when the list changes.
    await refreshFiles();
  };
  return reporting(workspace, `${name} was not reconnected.`, act());
}

/** Takes the file, or the folder's files, as they are on the disk now. */
export function readAgain(workspace: Workspace, { name, files: [first], isFolder }: ListedFile): Promise<void> {
  const act = async (): Promise<void> => {
    const root = await permit(name);
    // It may be listed under another name than it has on the disk.
    const { path: pathOfFirst } = first.content as DiskFile;
    const path = pathOfFirst.slice(0, pathOfFirst.length - (first.name.length - name.length));
    const found = await readThroughHandle(await handleAt(root, path, isFolder ? 'directory' : 'file'), path);
    const files = groupFiles(found.map((content) => ({ name: content.name, content, isWritten: false }))).get(path);
    if (!files) throw new KindlingError('It is no longer one table. Drop it on the page again.');
    await leaveOnDisk(workspace, name, renameFiles(files, path, name), root);
  };
  return reporting(workspace, `${name} was not read again.`, act());
}

export function copyIntoBrowser(workspace: Workspace, { name, files }: ListedFile): Promise<void> {
  const act = async (): Promise<void> => {
    // A page on plain HTTP has no `navigator.storage`.
    const { quota = Infinity, usage = 0 } = (await navigator.storage?.estimate()) ?? {};
    const [size, room] = [totalSize(files), Math.max(0, quota - usage)];
    if (size > room)
      throw new KindlingError(`It needs ${formatBytes(size)}, and the browser offers ${formatBytes(room)}.`);
    await keepCopy(name);
  };
  return reporting(workspace, `No copy of ${name} was kept, so it is still read from your disk.`, act());
}
