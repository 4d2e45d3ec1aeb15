import { holdsOnlyVertices, inputsAmong, isNamed } from '../../engine/sampling/dial-setting.ts';
import type { StoredName, StoredUse } from '../../engine/sampling/dial-setting.ts';
import { fractionInName } from '../../engine/sampling/sample-names.ts';
import type { DialNamespace } from './sample-namespace.ts';
import type { SampleRecords } from './sample-records.ts';

interface Candidate {
  source: StoredName;
  bytes: number;
}

interface Stores {
  records: SampleRecords;
  namespace: DialNamespace;
}

/**
 * A stored sample stands for the source that it was drawn from. If there is no full version to read in its place, it
 * outweighs all else, since with any other source a join would shrink twice.
 */
async function candidateOf(
  input: StoredUse,
  inputs: StoredUse[],
  { records, namespace }: Stores,
): Promise<Candidate | undefined> {
  const isByName = fractionInName(input.name) !== undefined;
  const version = isByName ? { sample: await records.sampleIn(input) } : await namespace.find(input);
  const bytes = await records.sizeOf(input);
  const { sample } = version ?? {};
  if (!sample) return input.as === 'read' && bytes !== undefined ? { source: input, bytes } : undefined;
  if (sample.fraction !== namespace.fraction || (isByName && bytes === undefined)) return undefined;
  const name = sample.source ?? input.name;
  const source = inputs.find((other) => isNamed(other, name)) ?? { kind: 'file', name };
  return { source, bytes: isByName ? Infinity : (bytes ?? Infinity) };
}

/** The largest of a notebook's inputs. The order of the uses does not matter, beyond reads and writes of one name. */
export async function largestSource(uses: readonly StoredUse[], stores: Stores): Promise<StoredName | undefined> {
  const inputs = (await inputsAmong(uses)).filter((input) => !holdsOnlyVertices(input, uses));
  const candidates = await Promise.all(inputs.map((input) => candidateOf(input, inputs, stores)));
  const [largest] = candidates
    .filter((candidate) => candidate !== undefined)
    .sort((a, b) => b.bytes - a.bytes || (a.source.name < b.source.name ? -1 : 1));
  return largest && { kind: largest.source.kind, name: largest.source.name };
}
