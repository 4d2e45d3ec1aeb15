import { KindlingError, withSite } from '../../engine/core/common/errors.ts';
import { currentSite } from '../../engine/core/common/site.ts';
import type { DocumentBackend } from '../../io/documents/backend.ts';
import type { DocumentRequests } from '../../io/documents/service.ts';
import type { Session } from '../session/session.ts';
import { redirectToSample, type Call } from './sample-collections.ts';

const embeddedStores = new WeakMap<Session, Promise<DocumentBackend | undefined>>();

/** Returns undefined if the documents are on a MongoDB server. */
async function openEmbedded({ engine }: Session): Promise<DocumentBackend | undefined> {
  const service = engine.service<DocumentRequests>();
  if (await service.hasDocumentServer()) return undefined;
  const { EmbeddedStore } = await import('../../io/documents/embedded-store.ts');
  return new EmbeddedStore({
    read: (collection, after) => service.readDocumentLog(collection, after),
    append: (collection, entry) => service.appendToDocumentLog(collection, entry),
    collections: () => service.listDocumentLogs(),
  });
}

/** Calls the embedded store or the MongoDB server, whichever is in use. An error points at the calling cell's line. */
export async function callBackend<Method extends keyof DocumentBackend>(
  session: Session,
  method: Method,
  ...args: Parameters<DocumentBackend[Method]>
): Promise<Awaited<ReturnType<DocumentBackend[Method]>>> {
  const site = currentSite();
  const { dial } = session;
  const { namespace } = dial;
  session.actionsRunning++;
  try {
    if (!embeddedStores.has(session)) embeddedStores.set(session, openEmbedded(session));
    const store = await embeddedStores.get(session);
    const call: Call = (name, given) =>
      store
        ? Reflect.apply(store[name], store, given)
        : session.engine.service<DocumentRequests>().askDocumentServer(name, given);
    return (await call(
      method,
      namespace ? await redirectToSample({ dial, namespace, call }, method, args) : args,
    )) as never;
  } catch (error) {
    const isFunction = (error as Error).name === 'DataCloneError';
    throw withSite(isFunction ? new KindlingError('A function cannot be sent to MongoDB. Use $expr.') : error, site);
  } finally {
    session.actionsRunning--;
  }
}
