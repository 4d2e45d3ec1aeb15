import { findByName, isIdColumn, type Role } from '../../../engine/data/columns/column-roles.ts';
import type { Layout } from '../delimited/layout.ts';
import { looksTyped } from '../delimited/sample.ts';
import { meansMissing } from '../fields/evidence.ts';

/** What the import view offers to read a file as. */
export type FileKind = 'graph' | 'ratings' | 'table';

const RATINGS_FILE = /rating|review|(^|\/)u[\dab]?\.(data|base|test)/i;
const GRAPH_FILE = /edge|link|graph|network|friend|follow/i;
const MAX_RATING = 10;

export function kindByNames(names: string[]): FileKind | undefined {
  const has = (role: Role): boolean => findByName(role, names) >= 0;
  const hasRating = names.some((name) => /rating|stars/i.test(name));
  if (has('user') && has('item') && (has('rating') || names.length <= 4)) return 'ratings';
  if (has('dst') && (has('src') || has('user'))) return 'graph';
  return hasRating && names.length >= 3 && (has('user') || names.filter((name) => isIdColumn(name, names)).length >= 2)
    ? 'ratings'
    : undefined;
}

/** Guesses a file's kind from the layout that it has when read as an edge list. */
export function kindByLayout(name: string, { names, hasHeader, dialect, preamble, firstRows }: Layout): FileKind {
  const named = kindByNames(names);
  if (named) return named;
  if (/^%\s*bip\b/.test(preamble[0] ?? '')) return 'ratings';
  const column = (field: number): string[] =>
    firstRows.filter((row) => row.length >= names.length).map((row) => row[field]);
  const areAllTyped = (field: number): boolean => column(field).every((text) => looksTyped(text) || meansMissing(text));
  if (names.length > 4 || !names.every((_, field) => field < 2 || areAllTyped(field))) return 'table';
  const hasStars =
    names.length > 2 &&
    column(2)
      .map((text) => Number(text.replace(',', '.')))
      .every((stars) => stars >= 0 && stars <= MAX_RATING && Number.isInteger(stars * 2));
  if (RATINGS_FILE.test(name) || (dialect.separator === '::' && names.length > 2)) return 'ratings';
  if (GRAPH_FILE.test(name)) return 'graph';
  if (hasStars && !hasHeader && preamble.length === 0 && (names.length === 4 || dialect.separator !== ' '))
    return 'ratings';
  const sources = new Set(column(0));
  const endsOverlap = column(1).some((id) => sources.has(id));
  const areWholeNumbers = [...sources, ...column(1)].every((id) => /^\d+$/.test(id));
  return (
    hasHeader
      ? endsOverlap && (names.length === 2 || !areWholeNumbers)
      : endsOverlap || areWholeNumbers || dialect.separator === ' '
  )
    ? 'graph'
    : 'table';
}
