import { KindlingError, type ErrorDetails } from '../../core/common/errors.ts';
import type { Site } from '../../core/common/site.ts';

/** A source location. It is left out of fingerprints, so that moving a line does not invalidate its results. */
export interface Place {
  readonly $fingerprint: '';
  site?: Site;
  /** The position in SQL or in an expression string, counting from 1. */
  position?: { line: number; column: number; within: 'query' | 'expression' };
}

export function placeAt(site: Site | undefined, position?: Place['position']): Place {
  return { $fingerprint: '', site, position };
}

/** An error located at `place`. Its message names the line and column if the place is in SQL text. */
export function errorAt(place: Place | undefined, message: string, details?: ErrorDetails): KindlingError {
  const position = place?.position;
  const suffix = position ? ` (line ${position.line}, column ${position.column} of the ${position.within})` : '';
  return new KindlingError(message + suffix, { ...details, site: place?.site });
}

/** Locates a KindlingError at `place`, unless it has a location already. Other errors pass unchanged. */
export function placeError(thrown: unknown, place: Place | undefined): unknown {
  const isUnplaced = thrown instanceof KindlingError && thrown.name === 'KindlingError' && !thrown.details.site;
  if (!isUnplaced || / of the (query|expression)\)$/.test(thrown.message)) return thrown;
  return errorAt(place, thrown.message, thrown.details);
}
