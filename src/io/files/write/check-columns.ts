import { holdsKind, isNested, typeName } from '../../../engine/data/columns/data-types.ts';
import type { Schema } from '../../../engine/data/columns/types.ts';
import { KindlingError } from '../../../engine/core/common/errors.ts';

/** Refuses a schema that could not be read back from the format. */
export function checkColumns(schema: Schema, format: string, { allowsNesting }: { allowsNesting: boolean }): void {
  if (schema.length === 0) throw new KindlingError('A table with no columns cannot be written.');
  const seen = new Set<string>();
  for (const { name, type } of schema) {
    if (seen.has(name)) throw new KindlingError(`Two columns are named "${name}". Rename or drop one before writing.`);
    seen.add(name);
    if (holdsKind(type, 'object')) {
      throw new KindlingError(
        `Column "${name}" holds JavaScript values that ${format} cannot. Drop it, or turn it into text.`,
      );
    }
    if (!allowsNesting && isNested(type)) {
      throw new KindlingError(
        `Column "${name}" holds ${typeName(type)}, which ${format} cannot. Drop it, or write Parquet or JSON.`,
      );
    }
  }
}
