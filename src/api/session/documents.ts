import type { EngineClient } from '../../engine/core/cluster/engine-client.ts';
import type { DocumentBackend } from '../../io/documents/backend.ts';
import type { DocumentRequests } from '../../io/documents/service.ts';

const embeddedStores = new WeakMap<EngineClient, Promise<DocumentBackend | undefined>>();

/** Returns undefined if the documents are on a MongoDB server. */
async function openEmbedded(engine: EngineClient): Promise<DocumentBackend | undefined> {
  const service = engine.service<DocumentRequests>();
  if (await service.hasDocumentServer()) return undefined;
  const { EmbeddedStore } = await import('../../io/documents/embedded/embedded-store.ts');
  return new EmbeddedStore({
    read: (collection, after) => service.readDocumentLog(collection, after),
    append: (collection, entry) => service.appendToDocumentLog(collection, entry),
    collections: () => service.listDocumentLogs(),
  });
}

/** Calls the embedded store or the MongoDB server, whichever is in use. */
export async function callDocuments<Method extends keyof DocumentBackend>(
  engine: EngineClient,
  method: Method,
  ...args: Parameters<DocumentBackend[Method]>
): Promise<Awaited<ReturnType<DocumentBackend[Method]>>> {
  if (!embeddedStores.has(engine)) embeddedStores.set(engine, openEmbedded(engine));
  const store = await embeddedStores.get(engine);
  return (await (store
    ? Reflect.apply(store[method], store, args)
    : engine.service<DocumentRequests>().askDocumentServer(method, args))) as never;
}
