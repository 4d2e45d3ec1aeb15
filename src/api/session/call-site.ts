import { withSite } from '../../engine/core/common/errors.ts';
import { currentSite } from '../../engine/core/common/site.ts';

/** Awaits a result, such as a reply from another thread. If it rejects, the error points at the calling cell's line. */
export async function withCallSite<T>(answer: T | Promise<T>): Promise<T> {
  const site = currentSite();
  try {
    return await answer;
  } catch (error) {
    throw withSite(error, site);
  }
}
