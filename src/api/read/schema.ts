import { KindlingError, suggest } from '../../engine/core/common/errors.ts';
import type { FieldKind } from '../../io/files/fields/evidence.ts';
import type { DeclaredSchema } from '../../io/files/rows/read-options.ts';
import { describeValue } from '../../engine/core/common/options.ts';

const SPELLINGS: Record<FieldKind, string[]> = {
  string: ['string', 'text', 'varchar', 'char'],
  long: ['bigint', 'long', 'int', 'integer', 'smallint', 'short', 'tinyint', 'byte'],
  double: ['double', 'float', 'real', 'decimal', 'numeric', 'number'],
  boolean: ['boolean', 'bool'],
  date: ['date'],
  timestamp: ['timestamp', 'timestamp_ntz', 'timestamp_ltz'],
};

function kindOf(name: string, type: unknown): FieldKind {
  const spelling = String(type)
    .toLowerCase()
    .replace(/\(.*\)/, '')
    .trim();
  const kinds = Object.keys(SPELLINGS) as FieldKind[];
  const kind = kinds.find((candidate) => SPELLINGS[candidate].includes(spelling));
  if (kind) return kind;
  const known = kinds.flatMap((candidate) => SPELLINGS[candidate].slice(0, candidate === 'long' ? 3 : 1));
  throw new KindlingError(
    `The schema gives column "${name}" the type ${describeValue(type)}, which readers do not take. ${suggest(spelling, known)}`,
  );
}

const FIELD = /\s*(?:`((?:[^`]|``)+)`|([^\s:,`]+))[\s:]+(\w+(?:\s*\([\d\s,]*\))?)(?:\s+not\s+null)?\s*(?:,|$)/iy;

/** Spark's `name TYPE, ...`, or an object of types by name. */
export function parseSchema(schema: string | Record<string, string>): DeclaredSchema {
  if (typeof schema !== 'string') {
    return {
      isComplete: false,
      fields: Object.entries(schema).map(([name, type]) => ({ name, kind: kindOf(name, type) })),
    };
  }
  const fields: DeclaredSchema['fields'] = [];
  let position = 0;
  do {
    FIELD.lastIndex = position;
    const [whole, quoted, bare, type] = FIELD.exec(schema) ?? [];
    if (!whole) {
      throw new KindlingError(
        `The schema cannot be read from ${describeValue(schema.slice(position))} on. Write it like "id INT, \`full name\` STRING". Arrays and structs are always inferred.`,
      );
    }
    const name = bare ?? quoted.replaceAll('``', '`');
    if (fields.some((field) => field.name === name))
      throw new KindlingError(`The schema names column "${name}" twice.`);
    fields.push({ name, kind: kindOf(name, type) });
    position += whole.length;
  } while (position < schema.length);
  return { isComplete: true, fields };
}
