import { KindlingError } from '../../engine/core/common/errors.ts';

/** Training met a singular system or diverged. Other settings may well succeed on the same ratings. */
export class NumericalError extends KindlingError {
  override name = 'NumericalError';
}

/** Tests the name, since an error loses its class when it is sent from an executor. */
export function isNumericalError(error: unknown): boolean {
  return error instanceof Error && error.name === 'NumericalError';
}
