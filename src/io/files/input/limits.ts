const MIB = 2 ** 20;

/** The limit for a line, or for a record with quoted line breaks. */
export const MAX_RECORD_BYTES = 16 * MIB;

export const MAX_COLUMNS = 20_000;

/** The limit for arrays and objects in JSON, lists in GML and elements in XML. */
export const MAX_NESTING_DEPTH = 100;

/** The limit for GEXF, GraphML, GML, Pajek and node-link JSON, which one executor reads into its own heap. */
export const MAX_DOCUMENT_BYTES = 256 * MIB;

/** Unpacked text lies in shared memory beside the columns that are parsed from it. */
export function maxUnpackedBytes(memoryBudget: number): number {
  return Math.floor(memoryBudget / 2);
}
