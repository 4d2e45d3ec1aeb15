// Delta Lake, Iceberg and Hudi keep superseded files beside the current ones, and only their logs say which are which.
import { KindlingError } from '../common/errors.ts';
import { childOf, lastSegmentOf, parentOf } from './file-names.ts';
import type { FileTree } from './file-tree.ts';

interface ManagedFormat {
  title: string;
  /** The folder, at the table's top, that holds its log. */
  log: string;
  /** A file in that folder, where the folder's name alone proves nothing. */
  proof?: RegExp;
  wayOut: string;
}

const FORMATS: ManagedFormat[] = [
  {
    title: 'a Delta Lake table',
    log: '_delta_log',
    wayOut: `in Python, deltalake.DeltaTable(path).to_pandas().to_parquet('current.parquet')`,
  },
  {
    title: 'an Iceberg table',
    log: 'metadata',
    proof: /^(v\d+|\d+-[\da-f-]+)(\.gz)?\.metadata\.json/,
    wayOut: `in DuckDB, COPY (FROM iceberg_scan(path)) TO 'current.parquet'`,
  },
  {
    title: 'a Hudi table',
    log: '.hoodie',
    wayOut: `in Spark, spark.read.format('hudi').load(path).write.parquet('current')`,
  },
];

async function isTableAt(tree: FileTree, folder: string, { log, proof }: ManagedFormat): Promise<boolean> {
  const path = childOf(folder, log);
  if ((await tree.kindOf(path)) !== 'folder') return false;
  return !proof || (await tree.list(path)).some(({ name }) => proof.test(name));
}

/** Such a table that one of the folders is, or lies within. Its log does not count as lying within it. */
async function findManagedTable(
  tree: FileTree,
  folders: Iterable<string>,
): Promise<(ManagedFormat & { folder: string }) | undefined> {
  const checked = new Set<string>();
  for (const start of folders) {
    let below = '';
    for (let folder = tree.resolve(start); !checked.has(folder); [below, folder] = [folder, parentOf(folder)]) {
      const others = FORMATS.filter(({ log }) => log !== lastSegmentOf(below));
      if (others.length === FORMATS.length) checked.add(folder);
      for (const format of others) if (await isTableAt(tree, folder, format)) return { ...format, folder };
    }
  }
  return undefined;
}

/** `folders` are those that `name` reads. */
export async function refuseManagedTables(tree: FileTree, name: string, folders: Iterable<string>): Promise<void> {
  const table = await findManagedTable(tree, folders);
  if (!table) return;
  const place = table.folder === tree.resolve(name) ? 'is' : `reads from "${table.folder || '.'}", which is`;
  throw new KindlingError(
    `"${name}" ${place} ${table.title}. Its files include rows that were since changed or deleted, and ` +
      `Kindling does not read its log. Export the current rows as plain Parquet, and read that: ${table.wayOut}.`,
  );
}

export async function refuseManagedTarget(tree: FileTree, name: string): Promise<void> {
  const table = await findManagedTable(tree, [name]);
  if (!table) return;
  throw new KindlingError(
    `"${name}" was not written, since "${table.folder}" is ${table.title}, whose log would not know of the change. Write to another folder.`,
  );
}
