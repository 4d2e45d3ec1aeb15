import type { DocumentBackend } from '../../io/documents/backend.ts';
import { isDocument } from '../../io/documents/documents.ts';
import { sampleName } from '../../engine/sampling/sample-names.ts';
import type { Dial } from '../session/dial.ts';
import type { SampleNamespace } from '../session/sample-namespace.ts';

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

/** Rewrites a call's arguments, so that it writes to the sample's own collection, and reads that once it exists. */
export async function redirectToSample(
  { dial, namespace, call }: { dial: Dial; namespace: SampleNamespace; call: Call },
  method: Method,
  [collection, ...rest]: unknown[],
): Promise<unknown[]> {
  if (method === 'collections') return [];
  if (method === 'drop') return [sampleName(collection as string, namespace.fraction)];
  if (!READS.includes(method)) {
    dial.mark();
    return [namespace.nameToWrite(collection as string), ...rest];
  }
  const existing = (await call('collections', [])) as string[];
  const rename = (name: string): string => {
    const sampled = sampleName(name, namespace.fraction);
    if (!existing.includes(sampled)) return name;
    dial.mark();
    return sampled;
  };
  return [rename(collection as string), ...(method === 'aggregate' ? [renameJoined(rest[0], rename)] : rest)];
}
