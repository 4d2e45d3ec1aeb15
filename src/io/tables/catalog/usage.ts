// How recently and how often a table is read, which decides between replicas and a code.
import { isCheaper, cheapestPolicy, type Policy } from '../coding/policies.ts';
import { policyOf, type Unit } from './entry.ts';
import { unitFileName } from './file-names.ts';
import { removeFiles } from './records.ts';
import { MAX_HOT_READS, type StorageSettings } from './settings.ts';
import type { StoreSnapshot } from './snapshot.ts';

const MAX_USE_WINDOW_MS = 60_000;

/** The latest first. */
function usesOf(survey: StoreSnapshot, key: string): number[] {
  const times = survey.filesOf(key).flatMap(({ kind, sequence }) => (kind === 'used' ? [sequence] : []));
  return [...new Set(times)].sort((a, b) => b - a);
}

/**
 * Leaves the time of a read where every tab and process sees it. Reads in quick succession, such as one run of a
 * notebook, are one occasion. It needs no lock, and reading goes on if it fails, as on a read-only disk.
 */
export async function recordUse(survey: StoreSnapshot, key: string, { idleSeconds }: StorageSettings): Promise<void> {
  const [uses, now] = [usesOf(survey, key), Date.now()];
  if (now - uses[0] < Math.min(MAX_USE_WINDOW_MS, (idleSeconds * 1000) / 10)) return;
  await Promise.allSettled(survey.online.map(({ folder }) => folder.mark(unitFileName(key, now, 'used'))));
  const oldestWanted = Math.max(now - idleSeconds * 1000, uses[MAX_HOT_READS - 2] ?? 0);
  await removeFiles(survey.filesOf(key).filter(({ kind, sequence }) => kind === 'used' && sequence < oldestWanted));
}

/** The policy that a unit's use calls for, if that is not the one it has. */
export function duePolicy(
  survey: StoreSnapshot,
  key: string,
  unit: Unit,
  settings: StorageSettings,
): Policy | undefined {
  const idleSince = Date.now() - settings.idleSeconds * 1000;
  const recentUses = usesOf(survey, key).filter((time) => time > idleSince && time > unit.settledAt).length;
  const [policy, leanest] = [policyOf(unit), cheapestPolicy(survey.online.length)];
  if (policy !== 'replicated' && recentUses >= settings.hotReads) return 'replicated';
  return recentUses === 0 && unit.settledAt <= idleSince && isCheaper(leanest, policy) ? leanest : undefined;
}
