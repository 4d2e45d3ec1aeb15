import type { Rule } from '../core/common/options.ts';
import type { Usage } from './source.ts';

/** A file or a saved table. */
export interface SourceName {
  kind: 'file' | 'table';
  name: string;
}

/** The sample dial's setting for one run of a notebook. It is fixed before the first cell, so that all cells agree. */
export interface DialSetting {
  fraction: number;
  /** Absent if the notebook names nothing that can be sampled. */
  source?: SourceName & Usage;
  /** The literals in the cells that may be ids, as text. */
  keep: string[];
}

export const IS_FRACTION: Rule = {
  expected: 'a number above 0 and at most 1',
  accepts: (value) => typeof value === 'number' && value > 0 && value <= 1,
};

/** Normalises a source's name, so that all its spellings compare equal. */
export function keyOfSource({ kind, name }: SourceName): string {
  return kind === 'table' ? `table:${name.toLowerCase()}` : `file:${name.replace(/^(\.\/)+/, '')}`;
}
