import { KindlingError, toErrorData } from '../../engine/core/common/errors.ts';

/** The error to throw when a database did not open. `what` names its contents, as in "the files". */
export function explainOpenFailure(error: unknown, what: string): unknown {
  if (toErrorData(error).name !== 'VersionError') return error;
  return new KindlingError(`A newer version of Kindling has stored ${what} here. Reload the page to get it.`);
}
