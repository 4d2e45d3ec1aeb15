import { checkArgument } from '../../engine/core/common/options.ts';
import type { Document } from '../../io/documents/backend.ts';
import type { Session } from '../session/session.ts';
import { IS_COLLECTION_NAME } from './arguments.ts';
import { callBackend } from './backend.ts';
import { Collection } from './collection.ts';
import { Cursor } from './cursor.ts';

/** Documents that outlast the notebook: in the browser's storage, under `--data-dir`, or in the MongoDB of `KINDLING_MONGO_URL`. */
export class Database {
  readonly #session: Session;

  constructor(session: Session) {
    this.#session = session;
  }

  /** The collection of this name. It is created by its first write. */
  collection<T extends object = Document>(name: string): Collection<T> {
    checkArgument("A collection's name", name, IS_COLLECTION_NAME);
    return new Collection(this.#session, name);
  }

  /** The collections that exist. */
  listCollections(): Cursor<{ name: string }> {
    return new Cursor(async () => (await callBackend(this.#session, 'collections')).sort().map((name) => ({ name })));
  }

  /** Deletes a collection and its documents. */
  dropCollection(name: string): Promise<void> {
    return this.collection(name).drop();
  }
}
