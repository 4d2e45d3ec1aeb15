import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { KindlingError } from '../common/errors.ts';
import { isHidden, namesPartition } from './file-names.ts';

/** Markers and checksums that Spark, Hadoop and the Finder leave beside a table's files. */
const MARKER = /^(_SUCCESS|_metadata|_common_metadata|_(started|committed)_\d+|\.DS_Store|\..+\.crc)$/;
const DATA_FILE = /\.(parquet|csv|tsv|json|jsonl|txt)(\.gz)?$/;
const PART_FILE = /^part-([mr]-)?\d+[\w-]*(\.gz)?$/;

/** Other programs name a table's files as they like, but only a part's name proves that a file is one. */
function isTableFile(name: string, needsProof: boolean): boolean {
  return PART_FILE.test(name) || (DATA_FILE.test(name) && (needsProof ? /^part-\d/.test(name) : !isHidden(name)));
}

/** The paths of a table's data files within its folder. A folder that is to be replaced may hold nothing else. */
export async function listTableFolder(
  name: string,
  folder: string,
  { isReplaced }: { isReplaced: boolean },
): Promise<string[]> {
  const files: string[] = [];
  const subfolders = [''];
  for (const subfolder of subfolders) {
    for (const entry of await readdir(join(folder, subfolder), { withFileTypes: true })) {
      const path = subfolder + entry.name;
      if (entry.isDirectory() && /^[^.].*=/s.test(entry.name)) subfolders.push(`${path}/`);
      else if (entry.isFile() && MARKER.test(entry.name)) continue;
      else if (entry.isFile() && isTableFile(entry.name, isReplaced && !namesPartition(`${name}/${subfolder}`)))
        files.push(path);
      // Readers skip what is hidden, but a log such as a stream's `_spark_metadata` would not know of the new files.
      else if (isReplaced || entry.isDirectory() || !/^[_.]/.test(entry.name)) {
        throw new KindlingError(
          `"${name}" is a folder that holds "${path}", which is no part of a table as Spark or Kindling writes it. ` +
            'Nothing was changed. Move that out, or write to another name.',
        );
      }
    }
  }
  return files.sort();
}
