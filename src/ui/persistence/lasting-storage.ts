import { Store } from '../common/store.ts';

/** Under a week, so that each weekly class is reminded before Safari's seven days are up. */
const REMINDER_INTERVAL_MS = 5 * 24 * 3_600_000;
const REMINDED_KEY = 'kindling-backup-reminded';

/** Whether to tell the user that the browser may clear work of which there is no backup. */
export const isBackupDue = new Store(false);

let isLasting: Promise<boolean> | undefined;

/** Asks once for each visit. A page on plain HTTP has no `navigator.storage`, which counts as a refusal. */
async function requestLastingStorage(): Promise<boolean> {
  return (await navigator.storage.persisted()) || navigator.storage.persist();
}

function remindedAt(): number {
  return Number(localStorage.getItem(REMINDED_KEY)) || 0;
}

/** Says that there is work to keep, which last changed at `changedAt`. */
export function noteWork(changedAt = Date.now()): void {
  isLasting ??= requestLastingStorage().catch(() => false);
  isLasting
    .then((isGranted) => {
      if (isGranted) return;
      const last = remindedAt();
      if (changedAt > last && Date.now() - last > REMINDER_INTERVAL_MS) isBackupDue.set(true);
    })
    // Where storage is blocked altogether, the failed save has said so.
    .catch(() => {});
}

/** After a backup, or when the reminder is dismissed. It returns only for work done since, and not for some days. */
export function postponeReminder(): void {
  isBackupDue.set(false);
  try {
    localStorage.setItem(REMINDED_KEY, String(Date.now()));
  } catch {
    // Storage is blocked or full, so the reminder may come back sooner.
  }
}
