import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll } from 'vitest';
import { createApi } from '../../src/api/index.ts';
import { Session } from '../../src/api/session/session.ts';
import { EngineClient } from '../../src/engine/core/cluster/engine-client.ts';
import type { ClusterOptions } from '../../src/engine/core/cluster/settings.ts';
import { nodeFiles, readNodeFile } from '../../src/engine/core/host/node-files.ts';
import { fileLog } from '../../src/io/documents/file-log.ts';
import type { DocumentHost } from '../../src/io/documents/host.ts';
import { createCluster } from '../../src/io/services.ts';
import { storageIn } from '../../src/io/tables/nodes/disk-storage.ts';
import type { StorageHost } from '../../src/io/tables/nodes/storage-host.ts';
import { nodeHost } from '../../src/workers/node/host.ts';

export const WORKERS_FOLDER = new URL('../../dist/node/', import.meta.url);
export const SAMPLES_FOLDER = fileURLToPath(new URL('../../public/samples', import.meta.url));

/** The API on this thread, with real executor threads and a scratch folder for files. Call `stop` when done. */
export function startSpark({
  oneThread = false,
  storage,
  documents,
  ...options
}: ClusterOptions & { oneThread?: boolean; storage?: StorageHost; documents?: Partial<DocumentHost> } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'kindling-test-'));
  const host = {
    ...nodeHost(WORKERS_FOLDER, nodeFiles(folder, SAMPLES_FOLDER), storage ?? storageIn(folder), {
      log: fileLog(join(folder, 'db')),
      ...documents,
    }),
    sharesMemory: !oneThread,
  };
  const manager = createCluster(host, { executors: 2, ...options });
  let endKernel = () => {};
  const port = manager.connectKernel(new Promise<void>((resolve) => (endKernel = resolve)));
  const notices: string[] = [];
  const shown: unknown[] = [];
  const printed: string[] = [];
  const session = new Session(new EngineClient(port, { ...host, readFile: readNodeFile }), {
    notify: (message) => notices.push(message),
    display: (value) => shown.push(value),
    print: (text) => printed.push(text),
    mark() {},
    noteCollection() {},
    checkStopped() {},
  });
  return {
    ...createApi(session),
    session,
    manager,
    folder,
    notices,
    shown,
    printed,
    /** Writes a file that readers can then name, and gives that name. */
    addFile(this: void, name: string, content: string | Uint8Array) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), content);
      return name;
    },
    async stop() {
      await manager.shutDown('succeeded');
      endKernel();
      rmSync(folder, { recursive: true });
    },
  };
}

/** One cluster for all the tests of a file or a `describe`. */
export function useSpark(options?: Parameters<typeof startSpark>[0]) {
  const started = startSpark(options);
  afterAll(() => started.stop());
  return started;
}
