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

/** Refuses `name` if one of the folders that it reads is such a table, or lies within one. The log itself may be read. */
export async function refuseManagedTables(tree: FileTree, name: string, folders: Iterable<string>): Promise<void> {
  const checked = new Set<string>();
  for (const start of folders) {
    let below = '';
    for (let folder = tree.resolve(start); !checked.has(folder); [below, folder] = [folder, parentOf(folder)]) {
      const others = FORMATS.filter(({ log }) => log !== lastSegmentOf(below));
      if (others.length === FORMATS.length) checked.add(folder);
      for (const format of others) {
        if (!(await isTableAt(tree, folder, format))) continue;
        const place = folder === tree.resolve(name) ? 'is' : `reads from "${folder || '.'}", which is`;
        throw new KindlingError(
          `"${name}" ${place} ${format.title}. Its files include rows that were since changed or deleted, and ` +
            `Kindling does not read its log. Export the current rows as plain Parquet, and read that: ${format.wayOut}.`,
        );
      }
    }
  }
}
