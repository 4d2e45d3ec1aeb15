import { constants, realpathSync } from 'node:fs';
import { lstat, mkdir, open, readdir, readlink, rename, rmdir, unlink, type FileHandle } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { isAbsolute, sep } from 'node:path';
import { accessError, namesChangedBy, type FileAccess, type FileChange, type FileStatus } from './file-access.ts';
import { refuseSamples } from './host.ts';

/** `C:\data` is `/C:/data`. */
function withSlashes(path: string): string {
  const slashed = path.replaceAll(sep, '/');
  return isAbsolute(path) && !slashed.startsWith('/') ? `/${slashed}` : slashed;
}

function fail({ code = 'EIO' }: NodeJS.ErrnoException): never {
  throw accessError(code);
}

async function withFile<T>(path: string, flags: number, use: (file: FileHandle) => Promise<T>): Promise<T> {
  const file = await open(path, flags);
  return use(file).finally(() => file.close());
}

async function statusAt(path: string): Promise<FileStatus> {
  const stats = await lstat(path);
  const known = { size: stats.size, modified: stats.mtimeMs };
  if (stats.isSymbolicLink()) return { ...known, kind: 'link', target: withSlashes(await readlink(path)) };
  return { ...known, kind: stats.isDirectory() ? 'folder' : 'file' };
}

/** The disk, on which `locate` gives each name its absolute path. */
export function nodeAccess(locate: (name: string) => string): FileAccess {
  function apply(path: string, change: FileChange): Promise<unknown> {
    switch (change.kind) {
      case 'resize':
        return withFile(path, constants.O_WRONLY | constants.O_CREAT, (file) => file.truncate(change.size));
      case 'write':
        return withFile(path, constants.O_WRONLY, async (file) => {
          const { bytes, position } = change;
          for (let done = 0; done < bytes.length;)
            done += (await file.write(bytes, done, bytes.length - done, position + done)).bytesWritten;
        });
      case 'makeFolder':
        return mkdir(path);
      case 'removeFile':
        return unlink(path);
      case 'removeFolder':
        return rmdir(path);
      case 'rename':
        return rename(path, locate(change.to));
    }
  }

  return {
    places: async () => ({
      start: withSlashes(realpathSync(locate(''))),
      home: withSlashes(homedir()),
      temporary: withSlashes(tmpdir()),
      isDisk: true,
    }),
    status: (name) =>
      statusAt(locate(name)).catch((error: NodeJS.ErrnoException) =>
        error.code === 'ENOENT' || error.code === 'ENOTDIR' ? undefined : fail(error),
      ),
    list: (folder) => readdir(locate(folder)).catch(fail),
    read: (name, start, end) =>
      withFile(locate(name), constants.O_RDONLY, async (file) => {
        const { buffer, bytesRead } = await file.read(new Uint8Array(end - start), 0, end - start, start);
        return bytesRead < buffer.length ? buffer.slice(0, bytesRead) : buffer;
      }).catch(fail),
    async change(name, change) {
      namesChangedBy(name, change).forEach(refuseSamples);
      await apply(locate(name), change).catch(fail);
    },
    flush: async () => {},
  };
}
