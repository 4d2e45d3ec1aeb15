import { DataFrame } from '../../src/api/dataframe/dataframe.ts';
import type { Session } from '../../src/api/session/session.ts';
import { readTable } from '../../src/io/files/read-table.ts';
import type { ReadSettings } from '../../src/io/files/rows/read-options.ts';

/** Settings under which a small file is read as a large one is. */
export function asLarge(splitBytes: number, settings: ReadSettings = {}): ReadSettings {
  return { ...settings, scan: { largeBytes: 0, splitBytes, ...settings.scan } };
}

export function readWith(session: Session, name: string, settings: ReadSettings): DataFrame {
  return new DataFrame(session, readTable([], { name, settings }));
}
