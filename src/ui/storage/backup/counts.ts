import { countOf } from '../../common/format.ts';
import { groupFiles } from '../../persistence/file-groups.ts';
import type { BackupIndex } from './archive.ts';

export type Counts = Record<'units' | 'collections' | 'notebooks' | 'files', number>;

/** A folder of parts counts as one file, as it does under Files. */
export function countsIn({ units, collections, notebooks, files }: BackupIndex): Counts {
  return {
    units: units.length,
    collections: collections.length,
    notebooks: notebooks.length,
    files: groupFiles(files).size,
  };
}

/** For example "2 tables, 1 notebook and 0 files". */
export function describeCounts({ units, collections, notebooks, files }: Counts): string {
  const documents = collections > 0 ? `${countOf(collections, 'collection')}, ` : '';
  return `${countOf(units, 'table')}, ${documents}${countOf(notebooks, 'notebook')} and ${countOf(files, 'file')}`;
}
