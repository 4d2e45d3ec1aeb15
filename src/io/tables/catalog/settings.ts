import * as v from 'valibot';
import { keyOf } from './file-names.ts';
import type { StoreSnapshot } from './snapshot.ts';

export interface StorageSettings {
  /** A table that nobody has read for this long is encoded in the background. By default a day; `Infinity` is never. */
  idleSeconds: number;
  /** An encoded table that is read on this many occasions within the idle time goes back to replicas. By default 3. */
  hotReads: number;
}

/** The settings are stored as a unit without tables, under the empty name, which no table can have. */
export const SETTINGS = { name: '', kind: 'settings' };
export const MAX_HOT_READS = 20;

const DEFAULT_SETTINGS: StorageSettings = { idleSeconds: 24 * 60 * 60, hotReads: 3 };

const positive = v.pipe(v.number(), v.gtValue(0));
/** JSON writes `Infinity` as null. */
const settingsShape = v.object({
  idleSeconds: v.nullable(positive, Infinity),
  hotReads: v.nullable(positive, Infinity),
});

export async function readSettings(snapshot: StoreSnapshot): Promise<StorageSettings> {
  const found = await snapshot.find(await keyOf(SETTINGS.name));
  return typeof found === 'string' ? DEFAULT_SETTINGS : parseSettings(found.unit.description);
}

export function parseSettings(json: string): StorageSettings {
  return v.parse(settingsShape, JSON.parse(json));
}
