import { diskFolder } from './disk-folder.ts';
import type { Folder } from './folder.ts';
import { privateFolder } from './private-folder.ts';
import type { NodeAddress } from './storage-host.ts';

export function folderOf({ name, folder }: NodeAddress): Folder {
  return folder === undefined ? privateFolder(name) : diskFolder(folder);
}
