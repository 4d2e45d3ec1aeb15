import type { DocumentBackend } from '../../io/documents/backend.ts';
import { isDocument } from '../../io/documents/documents.ts';
import { apartName } from '../../engine/sampling/sample-names.ts';
import type { Dial } from '../session/dial.ts';
import type { Shelf } from '../session/sample-namespace.ts';

type Method = keyof DocumentBackend;

/** Calls the embedded store or the server. */
export type Call = (method: Method, args: unknown[]) => Promise<unknown>;

const READS: Method[] = ['find', 'count', 'distinct', 'aggregate'];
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

/** A call's arguments on a sample: it writes to the sample's own collection, and reads that once it exists. */
export async function shelved(
  { dial, shelf, call }: { dial: Dial; shelf: Shelf; call: Call },
  method: Method,
  [collection, ...rest]: unknown[],
): Promise<unknown[]> {
  if (method === 'collections') return [];
  if (method === 'drop') return [apartName(collection as string, shelf.fraction)];
  if (!READS.includes(method)) {
    dial.mark();
    return [shelf.nameToWrite(collection as string), ...rest];
  }
  const existing = (await call('collections', [])) as string[];
  const rename = (name: string): string => {
    const apart = apartName(name, shelf.fraction);
    if (!existing.includes(apart)) return name;
    dial.mark();
    return apart;
  };
  return [rename(collection as string), ...(method === 'aggregate' ? [renameJoined(rest[0], rename)] : rest)];
}
