import { onTestFinished, vi } from 'vitest';

const fs = process.getBuiltinModule('node:fs/promises');

/**
 * Stands between the storage nodes' code on this thread and the disk. After `failAt(n, 'once')` the nth change to a
 * node's files fails as on a full disk; with 'ever after' all later ones fail too, which leaves what a crash would.
 * A write that fails leaves half its bytes behind.
 */
export function failingDisk() {
  let plan: { left: number; kind: 'once' | 'ever after' } | undefined;
  let failures = 0;

  function isDue() {
    if (!plan) return false;
    const position = plan.left--;
    const fails = position === 0 || (position < 0 && plan.kind === 'ever after');
    if (fails) failures++;
    return fails;
  }

  for (const method of ['writeFile', 'rename', 'rm'] as const) {
    const original = fs[method];
    const spy = vi.spyOn(fs, method).mockImplementation(async (path, ...rest) => {
      if (!isDue()) return original(path, ...rest);
      if (method === 'writeFile' && rest[0].length > 0) await original(path, rest[0].slice(0, rest[0].length >> 1));
      throw Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC' });
    });
    onTestFinished(() => spy.mockRestore());
  }

  return {
    failAt(position: number, kind: 'once' | 'ever after') {
      plan = { left: position, kind };
      failures = 0;
    },
    /** Says whether anything failed. */
    recover() {
      plan = undefined;
      return failures > 0;
    },
  };
}
