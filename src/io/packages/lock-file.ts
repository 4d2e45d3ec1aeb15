import type { Lockfile, LockfilePackage } from 'pyodide';
import { PYODIDE_VERSION } from '../../engine/python/folders.ts';
import type { Wheel } from './wheel-store.ts';

/** Where Pyodide publishes its distribution. */
export const PYODIDE_SITE = `https://cdn.jsdelivr.net/pyodide/v${PYODIDE_VERSION}/full/`;

/** As PEP 503 has it, and as the lock file's keys are. */
const normalized = (name: string): string => name.replace(/[-_.]+/g, '-').toLowerCase();

export function packageNamed({ packages }: Lockfile, name: string): LockfilePackage | undefined {
  return Object.hasOwn(packages, normalized(name)) ? packages[normalized(name)] : undefined;
}

/** The package that has a top-level module. */
export function packageWithModule(lock: Lockfile, module: string): LockfilePackage | undefined {
  const candidates = Object.values(lock.packages).filter(({ imports }) => imports.includes(module));
  return candidates.find(({ name }) => normalized(name) === normalized(module)) ?? candidates[0];
}

/** The wheels that a package needs, each after its own dependencies. */
export function wheelsFor(lock: Lockfile, wanted: LockfilePackage, site: string): Wheel[] {
  const seen = new Set<LockfilePackage>();
  function visit(entry: LockfilePackage): Wheel[] {
    if (seen.has(entry)) return [];
    seen.add(entry);
    const { file_name: file, sha256, depends } = entry;
    const own = { name: file.slice(file.lastIndexOf('/') + 1), url: new URL(file, site), sha256 };
    return [...depends.flatMap((name) => visit(packageNamed(lock, name)!)), own];
  }
  return visit(wanted);
}
