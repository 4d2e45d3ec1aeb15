import { KindlingError } from '../../core/common/errors.ts';
import type { Site } from '../../core/common/site.ts';

/** Where something was written. It is left out of fingerprints, so that moving a line keeps its results. */
export interface Place {
  readonly $fingerprint: '';
  site?: Site;
  /** The position in SQL or in an expression string, counting from 1. */
  position?: { line: number; column: number; within: 'query' | 'expression' };
}

export function placeAt(site: Site | undefined, position?: Place['position']): Place {
  return { $fingerprint: '', site, position };
}

/** An error that blames `place`, and names the position if it lies in a text. */
export function errorAt(place: Place | undefined, message: string): KindlingError {
  const position = place?.position;
  const suffix = position ? ` (line ${position.line}, column ${position.column} of the ${position.within})` : '';
  return new KindlingError(message + suffix, { site: place?.site });
}

/** Blames `place` for one of our own errors that knows no place yet. */
export function placeError(thrown: unknown, place: Place | undefined): unknown {
  const isUnplaced = thrown instanceof KindlingError && thrown.name === 'KindlingError' && !thrown.details.site;
  return isUnplaced && !/ of the (query|expression)\)$/.test(thrown.message) ? errorAt(place, thrown.message) : thrown;
}
