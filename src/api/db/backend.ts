import { KindlingError, withSite } from '../../engine/core/common/errors.ts';
import { currentSite } from '../../engine/core/common/site.ts';
import type { DocumentBackend } from '../../io/documents/backend.ts';
import type { Session } from '../session/session.ts';
import { callOnSample } from './sample-collections.ts';

/** Calls the embedded store or the MongoDB server, whichever is in use. An error points at the calling cell's line. */
export async function callBackend<Method extends keyof DocumentBackend>(
  session: Session,
  method: Method,
  ...args: Parameters<DocumentBackend[Method]>
): Promise<Awaited<ReturnType<DocumentBackend[Method]>>> {
  const site = currentSite();
  session.actionsRunning++;
  try {
    return (await callOnSample(session, method, args)) as never;
  } catch (error) {
    const isFunction = (error as Error).name === 'DataCloneError';
    throw withSite(isFunction ? new KindlingError('A function cannot be sent to MongoDB. Use $expr.') : error, site);
  } finally {
    session.actionsRunning--;
  }
}
