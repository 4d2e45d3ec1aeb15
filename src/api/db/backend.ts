import { KindlingError, withSite } from '../../engine/core/common/errors.ts';
import { currentSite } from '../../engine/core/common/site.ts';
import type { DocumentBackend, Write } from '../../io/documents/backend.ts';
import type { Session } from '../session/session.ts';
import { callOnSample, collectionsNamedIn, READS } from './sample-collections.ts';

function deletesAll(write: Write): boolean {
  return write.kind === 'delete' && write.many && Object.keys(write.filter).length === 0;
}

function noteUses(session: Session, method: keyof DocumentBackend, args: unknown[]): void {
  // A stream puts documents while other cells run, so its sink notes the collection for the cell that made it.
  if (method === 'collections' || method === 'put') return;
  const isReplaced = method === 'drop' || (method === 'write' && (args[1] as Write[]).some(deletesAll));
  const use = READS.includes(method) ? 'read' : isReplaced ? 'replaced' : 'changed';
  for (const name of collectionsNamedIn(method, args)) session.noteCollection(name, use);
}

/** Calls the embedded store or the MongoDB server, whichever is in use. An error points at the calling cell's line. */
export async function callBackend<Method extends keyof DocumentBackend>(
  session: Session,
  method: Method,
  ...args: Parameters<DocumentBackend[Method]>
): Promise<Awaited<ReturnType<DocumentBackend[Method]>>> {
  const site = currentSite();
  session.actionsRunning++;
  try {
    noteUses(session, method, args);
    return (await callOnSample(session, method, args)) as never;
  } catch (error) {
    const isFunction = (error as Error).name === 'DataCloneError';
    throw withSite(isFunction ? new KindlingError('A function cannot be sent to MongoDB. Use $expr.') : error, site);
  } finally {
    session.actionsRunning--;
  }
}
