import type { EngineClient } from '../../../engine/core/cluster/engine-client.ts';
import type { FileAccess } from '../../../engine/core/host/file-access.ts';

/** The host's files, as the kernel reaches them. */
export function remoteAccess({ manager }: EngineClient): FileAccess {
  const method =
    (name: keyof FileAccess) =>
    (...args: unknown[]) =>
      manager.accessFiles(name, args) as Promise<never>;
  return {
    places: method('places'),
    status: method('status'),
    list: method('list'),
    read: method('read'),
    change: method('change'),
    flush: method('flush'),
  };
}
