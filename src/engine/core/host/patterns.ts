import { braceExpand, GLOBSTAR, Minimatch } from 'minimatch';
import { isHidden, looksLikePattern, segmentsOf } from './file-names.ts';

const ANY_DEPTH = '**';

/** One name of a path: itself, a test of a folder's entries, or any number of folders. */
export type PatternSegment = { literal: string } | { matches(entry: string): boolean } | typeof ANY_DEPTH;

/** As in Hadoop, `!`, `#` and parentheses are ordinary characters, and a backslash escapes on every platform. */
const OPTIONS = { nonegate: true, nocomment: true, noext: true, dot: true, platform: 'linux' } as const;

function parseSegment(text: string): PatternSegment {
  const [[part]] = new Minimatch(text, { ...OPTIONS, nobrace: true }).set;
  if (part === GLOBSTAR) return ANY_DEPTH;
  if (typeof part === 'string') return { literal: part };
  const asksForHidden = /^[_.]/.test(text);
  return { matches: (entry) => (asksForHidden || !isHidden(entry)) && part.test(entry) };
}

/** The segments of each of the paths that the pattern's braces stand for. */
export function parsePattern(pattern: string): PatternSegment[][] {
  return braceExpand(pattern).map((path) => segmentsOf(path).map(parseSegment));
}

/** A test of a file's own name, without its folders. */
export function nameFilter(pattern: string): (entry: string) => boolean {
  const matcher = new Minimatch(pattern, OPTIONS);
  return (entry) => matcher.match(entry);
}

/** Gives a test of whether a file or folder could be, hold or lie within something that `name` reads. */
export function overlapTestOf(name: string): (path: string) => boolean {
  const literal = segmentsOf(name).map((segment) => ({ literal: segment }));
  const alternatives = [literal, ...(looksLikePattern(name) ? parsePattern(name) : [])];
  return (path) => {
    const entries = segmentsOf(path);
    return alternatives.some((segments) => {
      for (const [i, segment] of segments.slice(0, entries.length).entries()) {
        if (segment === ANY_DEPTH) return true;
        if (!('literal' in segment ? segment.literal === entries[i] : segment.matches(entries[i]))) return false;
      }
      return true;
    });
  };
}
