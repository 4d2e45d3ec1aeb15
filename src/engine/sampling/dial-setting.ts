import type { Rule } from '../core/common/options.ts';
import { namesInList } from '../core/host/file-names.ts';
import type { Usage } from './source.ts';

export const STORED_KINDS = ['file', 'table', 'collection'] as const;

/** Something stored. Models share the names of saved tables. */
export interface StoredName {
  kind: (typeof STORED_KINDS)[number];
  name: string;
}

/** `loaded` is for a model or a collection, which cannot be sampled. The last three follow a `read`. */
export const USES = ['read', 'loaded', 'written', 'graph', 'ratings', 'vertices'] as const;

/** One thing that a notebook's plans do with something stored. */
export interface StoredUse extends StoredName, Pick<Usage, 'roles'> {
  as: (typeof USES)[number];
}

/** The sample dial's setting for one run of a cell. */
export interface DialSetting {
  fraction: number;
  /** The source that the user chose, if any. */
  source?: StoredName;
  /** The literals in the cells that may be ids, as text. */
  keep: string[];
  /** What the cells' earlier runs have shown, in the notebook's order. */
  uses: StoredUse[];
  /** The keys of what was written from a sample that has since been given up. */
  leftovers: string[];
}

/** What one run of a cell showed. */
export interface DialReport {
  uses: StoredUse[];
  /** Present if the run was cut short, since its plans call for another sample than earlier actions were given. */
  redraw?: { reason: string; leftovers: string[] };
}

export const IS_FRACTION: Rule = {
  expected: 'a number above 0 and at most 1',
  accepts: (value) => typeof value === 'number' && value > 0 && value <= 1,
};

/** Normalises a name, so that all its spellings compare equal. */
export function keyOfStored({ kind, name }: StoredName): string {
  if (kind === 'file') return `file:${name.replace(/(?<=^|\/)(\.\/+)+|(?<=[^/])\/+$/g, '')}`;
  return `${kind}:${kind === 'table' ? name.normalize().toLowerCase() : name}`;
}

/** Whether `name`, as a sample's record or the user gives it, means this source. */
export function isNamed(source: StoredName, name: string): boolean {
  return keyOfStored(source) === keyOfStored({ kind: source.kind, name });
}

async function coversAny(names: string, paths: string[]): Promise<boolean> {
  if (paths.length === 0) return false;
  const { overlapTestOf } = await import('../core/host/patterns.ts');
  return namesInList(names).some((name) => paths.some(overlapTestOf(name)));
}

/**
 * The first use of each name, unless that is a write, or covers one that came before as a folder or a pattern does. What
 * the notebook makes for itself is not one of its inputs.
 */
export async function inputsAmong(uses: readonly StoredUse[]): Promise<StoredUse[]> {
  const firsts = new Map<string, StoredUse>();
  for (const use of uses)
    if (['read', 'loaded', 'written'].includes(use.as) && !firsts.has(keyOfStored(use)))
      firsts.set(keyOfStored(use), use);
  const inputs: StoredUse[] = [];
  const written: string[] = [];
  for (const use of firsts.values()) {
    if (use.as === 'written' && use.kind === 'file') written.push(use.name);
    if (use.as !== 'written' && !(use.kind === 'file' && (await coversAny(use.name, written)))) inputs.push(use);
  }
  return inputs;
}

/** Sampling a table of vertices would remove attributes from the graph, but no edges. */
export function holdsOnlyVertices(source: StoredName, uses: readonly StoredUse[]): boolean {
  return !usageOf(source, uses).usedAs && uses.some((use) => use.as === 'vertices' && isSame(use, source));
}

export function usageOf(source: StoredName, uses: readonly StoredUse[]): Usage {
  for (const usedAs of ['graph', 'ratings'] as const) {
    const use = uses.find((other) => other.as === usedAs && isSame(other, source));
    if (use) return { usedAs, roles: use.roles };
  }
  return {};
}

export function isSame(a: StoredName, b: StoredName): boolean {
  return keyOfStored(a) === keyOfStored(b);
}
