// How recently and how often a table is read, and the settings by which that decides between replicas and a code.
import * as v from 'valibot';
import { isCheaper, cheapestPolicy, type Policy } from '../coding/policies.ts';
import { policyOf, type Unit } from './entry.ts';
import { keyOf, unitFileName } from './file-names.ts';
import { removeFiles } from './records.ts';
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

export const DEFAULT_SETTINGS: StorageSettings = { idleSeconds: 24 * 60 * 60, hotReads: 3 };

const positive = v.pipe(v.number(), v.gtValue(0));
/** JSON writes `Infinity` as null. */
export const settingsShape = v.object({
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

const MAX_USE_WINDOW_MS = 60_000;

/** The times of a key's recorded uses, the latest first. */
function usesOf(snapshot: StoreSnapshot, key: string): number[] {
  const times = snapshot.filesOf(key).flatMap(({ kind, sequence }) => (kind === 'used' ? [sequence] : []));
  return [...new Set(times)].sort((a, b) => b - a);
}

/**
 * Records the time of a read on the nodes, where every tab and process sees it. Reads in quick succession, such as one
 * run of a notebook, count as one use. It takes no lock and ignores failures, so a read-only disk can be read.
 */
export async function recordUse(snapshot: StoreSnapshot, key: string, { idleSeconds }: StorageSettings): Promise<void> {
  const [uses, now] = [usesOf(snapshot, key), Date.now()];
  if (now - uses[0] < Math.min(MAX_USE_WINDOW_MS, (idleSeconds * 1000) / 10)) return;
  await Promise.allSettled(snapshot.online.map(({ folder }) => folder.mark(unitFileName(key, now, 'used'))));
  const oldestWanted = Math.max(now - idleSeconds * 1000, uses[MAX_HOT_READS - 2] ?? 0);
  await removeFiles(snapshot.filesOf(key).filter(({ kind, sequence }) => kind === 'used' && sequence < oldestWanted));
}

/** The policy that a unit should change to, given its recent uses. Undefined if it should stay as it is. */
export function duePolicy(
  snapshot: StoreSnapshot,
  key: string,
  unit: Unit,
  settings: StorageSettings,
): Policy | undefined {
  const idleSince = Date.now() - settings.idleSeconds * 1000;
  const recentUses = usesOf(snapshot, key).filter((time) => time > idleSince && time > unit.settledAt).length;
  const [policy, cheapest] = [policyOf(unit), cheapestPolicy(snapshot.online.length)];
  if (policy !== 'replicated' && recentUses >= settings.hotReads) return 'replicated';
  return recentUses === 0 && unit.settledAt <= idleSince && isCheaper(cheapest, policy) ? cheapest : undefined;
}
