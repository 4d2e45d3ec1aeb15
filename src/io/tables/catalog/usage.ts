// Tracks how recently and how often a table is read, which decides between replicas and an erasure code.
import { isCheaper, cheapestPolicy, type Policy } from '../coding/policies.ts';
import { policyOf, type Unit } from './entry.ts';
import { unitFileName } from './file-names.ts';
import { removeFiles } from './records.ts';
import { MAX_HOT_READS, type StorageSettings } from './settings.ts';
import type { StoreSnapshot } from './snapshot.ts';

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
