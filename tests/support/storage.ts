import {
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { storageIn } from '../../src/io/tables/nodes/disk-storage.ts';
import { startSpark } from './spark.ts';

export const NINE = [1, 2, 3, 4, 5, 6, 7, 8, 9];

/** A data folder for one test, and ways to look into it and harm it that share no code with the store. */
export function scratchNodes() {
  const folder = mkdtempSync(join(tmpdir(), 'kindling-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const node = (number: number) => join(folder, 'nodes', `node-${number}`);
  const away = (number: number) => join(folder, `away-${number}`);
  const files = (suffix = '') =>
    readdirSync(join(folder, 'nodes')).flatMap((name) =>
      readdirSync(join(folder, 'nodes', name))
        .filter((file) => file.endsWith(suffix))
        .map((file) => join(folder, 'nodes', name, file)),
    );
  return {
    folder,
    node,
    files,
    filesOn: (number: number, suffix: string) => files(suffix).filter((path) => path.startsWith(node(number))),
    bytes: () => files().reduce((total, path) => total + statSync(path).size, 0),
    unplug: (numbers: number[]) => numbers.forEach((number) => renameSync(node(number), away(number))),
    plugIn: (numbers: number[]) => numbers.forEach((number) => renameSync(away(number), node(number))),
    destroy: (numbers: number[]) => numbers.forEach((number) => rmSync(node(number), { recursive: true })),
  };
}

/** Makes the locks on the nodes look as if their holder had stopped renewing them long ago. */
export function expireLocks(nodes: ReturnType<typeof scratchNodes>) {
  for (const path of nodes.files()) if (path.includes('/lock.')) utimesSync(path, 0, 0);
}

export function flipBit(path: string) {
  const bytes = readFileSync(path);
  bytes[bytes.length >> 1] ^= 16;
  writeFileSync(path, bytes);
}

/** A cluster of its own on these nodes, as another process would have. By default it runs on this thread. */
export function openStore(nodes: { folder: string }, options: Parameters<typeof startSpark>[0] = { oneThread: true }) {
  const started = startSpark({ storage: storageIn(nodes.folder), ...options });
  onTestFinished(() => started.stop());
  const { spark } = started;
  return {
    ...started,
    storage: spark.storage,
    /** From the nodes, and not from memory. */
    async read(this: void, name: string) {
      await spark.cluster.dropKeptResults();
      return spark.table(name).collect();
    },
    save: (name: string, rows: object[], mode?: string) =>
      spark.createDataFrame(rows).write.saveAsTable(name, { mode }),
  };
}

export function sampleRows(count: number, tag = 'row') {
  return Array.from({ length: count }, (_, id) => ({ id, text: `${tag} ${(id * 7919) % 1009}`, share: id / 7 + 0.5 }));
}

/** Every way to choose `count` of the items. */
export function choices<T>(items: T[], count: number): T[][] {
  if (count === 0) return [[]];
  return items.flatMap((item, i) => choices(items.slice(i + 1), count - 1).map((rest) => [item, ...rest]));
}
