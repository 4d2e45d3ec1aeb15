import * as v from 'valibot';
import { blockShape, segmentShape, tableShape, unitShape } from './catalogue/entry.ts';

const block = v.pick(blockShape, ['bytes', 'checksum']);
const segment = v.object({ ...segmentShape.entries, blocks: v.array(block) });
const table = v.object({ ...tableShape.entries, segments: v.array(segment) });

export const portableShape = v.object({
  ...v.pick(unitShape, ['name', 'kind', 'description']).entries,
  tables: v.array(table),
});

/** A unit's entry without anything about where or when it was stored. Equal contents give equal JSON. */
export type PortableUnit = v.InferOutput<typeof portableShape>;

export function toPortable(unit: PortableUnit): PortableUnit {
  return v.parse(portableShape, unit);
}
