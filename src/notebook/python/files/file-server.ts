import type { Session } from '../../../api/session/session.ts';
import { toErrorData } from '../../../engine/core/common/errors.ts';
import { accessError, type FileChange, type Places } from '../../../engine/core/host/file-access.ts';
import type { Remote } from '../../../engine/core/host/rpc.ts';
import { nameAt } from './paths.ts';
import { encodeReply, type FileRequest, type FileService } from './requests.ts';
import { filesOf } from './sampled-files.ts';

/** The kernel's end of Python's file system. What it gives never rejects. */
export function fileServer(session: Session): (request: FileRequest) => Promise<Uint8Array> {
  let known: Promise<Places> | undefined;
  const places = (): Promise<Places> => (known ??= filesOf(session).places());

  async function nameOf(path: string): Promise<string> {
    const name = nameAt(await places(), path);
    if (name !== undefined) return name;
    throw accessError(
      'EACCES',
      `"${path}" is outside the files of this browser. Give a name such as "out/result.txt".`,
    );
  }

  const service: Remote<FileService> = {
    places,
    async status(path) {
      const name = nameAt(await places(), path);
      const status = name === undefined ? undefined : await filesOf(session).status(name);
      const isAlwaysThere = path === '/' || path === (await places()).temporary;
      return status ?? (isAlwaysThere ? { kind: 'folder', size: 0, modified: 0 } : undefined);
    },
    async list(path) {
      const { start, temporary, isDisk } = await places();
      return path === '/' && !isDisk ? [start.slice(1), temporary.slice(1)] : filesOf(session).list(await nameOf(path));
    },
    read: async (path, start, end) => filesOf(session).read(await nameOf(path), start, end),
    async change(path, given) {
      const change: FileChange = given.kind === 'rename' ? { ...given, to: await nameOf(given.to) } : given;
      await filesOf(session).change(await nameOf(path), change);
    },
    flush: () => filesOf(session).flush(),
  };

  return async ({ method, args }) => {
    try {
      return encodeReply({ value: await Reflect.apply(service[method], service, args) });
    } catch (error) {
      // Python's exception can carry only a number, so the reason is shown beside it.
      const { name, message } = toErrorData(error);
      if (message) session.notify(message);
      return encodeReply({ code: name });
    }
  };
}
