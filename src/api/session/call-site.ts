import { withSite } from '../../engine/core/common/errors.ts';
import { currentSite } from '../../engine/core/common/site.ts';

/** Awaits an answer from another thread, and blames the calling line if it is an error. */
export async function withCallSite<T>(answer: T | Promise<T>): Promise<T> {
  const site = currentSite();
  try {
    return await answer;
  } catch (error) {
    throw withSite(error, site);
  }
}
