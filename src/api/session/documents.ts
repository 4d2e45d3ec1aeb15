import type { EngineClient } from '../../engine/core/cluster/engine-client.ts';
import type { DocumentBackend } from '../../io/documents/backend.ts';
import type { DocumentRequests } from '../../io/documents/service.ts';

const embeddedStores = new WeakMap<EngineClient, Promise<DocumentBackend>>();
const hasServer = new WeakMap<EngineClient, Promise<boolean>>();

async function openEmbedded(engine: EngineClient): Promise<DocumentBackend> {
  const service = engine.service<DocumentRequests>();
  const { EmbeddedStore } = await import('../../io/documents/embedded/embedded-store.ts');
  return new EmbeddedStore({
    read: (collection, after) => service.readDocumentLog(collection, after),
    append: (collection, entry) => service.appendToDocumentLog(collection, entry),
    collections: () => service.listDocumentLogs(),
  });
}

/** The store in the browser or the data folder, even if `spark.db` is on a server. */
export function embeddedStore(engine: EngineClient): Promise<DocumentBackend> {
  if (!embeddedStores.has(engine)) embeddedStores.set(engine, openEmbedded(engine));
  return embeddedStores.get(engine)!;
}

/** Calls the embedded store or the MongoDB server, whichever is in use. */
export async function callDocuments<Method extends keyof DocumentBackend>(
  engine: EngineClient,
  method: Method,
  ...args: Parameters<DocumentBackend[Method]>
): Promise<Awaited<ReturnType<DocumentBackend[Method]>>> {
  const service = engine.service<DocumentRequests>();
  if (!hasServer.has(engine)) hasServer.set(engine, service.hasDocumentServer());
  if (await hasServer.get(engine)) return (await service.askDocumentServer(method, args)) as never;
  const store = await embeddedStore(engine);
  return (await Reflect.apply(store[method], store, args)) as never;
}
