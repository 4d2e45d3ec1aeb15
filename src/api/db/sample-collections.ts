import type { DocumentBackend } from '../../io/documents/backend.ts';
import { isDocument } from '../../io/documents/documents.ts';
import { callDocuments } from '../session/documents.ts';
import { RECORDS_COLLECTION } from '../session/sample-records.ts';
import type { Session } from '../session/session.ts';
import type { DialContext } from '../session/trial-scope.ts';

type Method = keyof DocumentBackend;

export const READS: Method[] = ['find', 'count', 'distinct', 'aggregate'];
const JOINS = ['$lookup', '$graphLookup', '$unionWith'];

/** A pipeline in which the collections that it joins have been renamed. */
function renameJoined(part: unknown, rename: (name: string) => string, isJoin = false): unknown {
  if (Array.isArray(part)) return part.map((element) => renameJoined(element, rename));
  if (!isDocument(part)) return part;
  const entries = Object.entries(part).map(([key, value]) => {
    const namesCollection = key === '$unionWith' || (isJoin && (key === 'from' || key === 'coll'));
    return [
      key,
      namesCollection && typeof value === 'string' ? rename(value) : renameJoined(value, rename, JOINS.includes(key)),
    ];
  });
  return Object.fromEntries(entries);
}

export function collectionsNamedIn(method: Method, [collection, pipeline]: unknown[]): string[] {
  const names = new Set([collection as string]);
  const note = (name: string): string => (names.add(name), name);
  if (method === 'aggregate') renameJoined(pipeline, note);
  return [...names];
}

/** Rewrites a call's arguments, so that it writes to the sample's own collection, and reads that once it exists. */
async function redirect(
  { dial, engine }: Session,
  method: Method,
  args: unknown[],
  context: DialContext,
): Promise<unknown[]> {
  const [collection, ...rest] = args;
  const kind = 'collection';
  const stored = { kind, name: collection as string } as const;
  if (method === 'drop') return [dial.names.nameToDrop(stored, context)];
  if (READS.includes(method)) {
    const found = new Map<string, string>();
    for (const name of collectionsNamedIn(method, args))
      found.set(name, (await dial.load({ kind, name }, context)).name);
    const rename = (name: string): string => found.get(name)!;
    return [rename(stored.name), ...(method === 'aggregate' ? [renameJoined(rest[0], rename)] : rest)];
  }
  dial.noteUse({ ...stored, as: 'written' });
  const destination = await dial.names.destinationOf(stored, dial.sampleOfValues(context), 'append', context);
  if (destination.replaces) await callDocuments(engine, 'drop', destination.name);
  await destination.commit();
  if (method === 'findAndModify') await dial.load(stored, context);
  return [destination.name, ...rest];
}

/** The latest redirection of each session. They take turns, so that calls reach the store in the order they were made. */
const redirections = new WeakMap<Session, Promise<unknown>>();

/** Makes a call on the collections that its names stand for under the sample dial, or in a trial. */
export async function callOnSample(session: Session, method: Method, args: unknown[]): Promise<unknown> {
  const { dial, engine } = session;
  if (method === 'collections')
    return (await callDocuments(engine, method)).filter((name) => name !== RECORDS_COLLECTION);
  const call = (given: unknown[]): Promise<unknown> => callDocuments(engine, method, ...(given as never));
  const context = dial.contextOf(session.origin);
  if (dial.names.isIdle(context, collectionsNamedIn(method, args))) return call(args);
  const redirected = Promise.resolve(redirections.get(session)).then(() => redirect(session, method, args, context));
  redirections.set(
    session,
    redirected.catch(() => {}),
  );
  return call(await redirected);
}
