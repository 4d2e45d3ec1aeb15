import { KindlingError } from '../../engine/core/common/errors.ts';
import { describeValue } from '../../engine/core/common/options.ts';
import {
  arrayOf,
  BOOLEAN,
  DOUBLE,
  holdsKind,
  isPlainObject,
  mapOf,
  STRING,
} from '../../engine/data/columns/data-types.ts';
import type { DataType, Field } from '../../engine/data/columns/types.ts';
import { parseTypeText } from '../../engine/sql/syntax/parse.ts';
import { MAX_NESTING_DEPTH } from '../../io/files/input/limits.ts';
import { partialStruct } from '../../io/files/rows/partial-type.ts';
import type { DeclaredSchema } from '../../io/files/rows/read-options.ts';

/** Types by column: as text, as an object, as `df.schema()` gives them, or in the JSON form of Spark's `StructType`. */
export type ReadSchema = string | Record<string, unknown> | Record<string, unknown>[];

/** Names that readers take besides those of SQL. */
const OTHER_SPELLINGS = new Map([
  ['text', STRING],
  ['number', DOUBLE],
  ['bool', BOOLEAN],
]);

function typeOf(name: string, spelling: unknown): DataType {
  const refusal = `The schema gives column "${name}" the type ${describeValue(spelling)}, which readers do not take.`;
  let type: DataType;
  try {
    type = OTHER_SPELLINGS.get(String(spelling).trim().toLowerCase()) ?? parseTypeText(String(spelling));
  } catch (error) {
    if (!(error instanceof KindlingError)) throw error;
    throw new KindlingError(`${refusal} ${error.message.split('\n')[0]}`);
  }
  if ((['null', 'object', 'calendar_interval'] as const).some((kind) => holdsKind(type, kind)))
    throw new KindlingError(`${refusal} Read it as a string, and cast it.`);
  return type;
}

const NAME = /\s*(?:`((?:[^`]|``)+)`|([^\s:,`]+))[\s:]+(?=\w)/y;

/** Where the type that starts at `start` ends: at the next comma outside brackets and backticks. */
function endOfType(schema: string, start: number): number {
  let depth = 0;
  for (const { 0: mark, index } of schema.slice(start).matchAll(/`[^`]*`|[(<>),]/g)) {
    if (mark === ',' && depth === 0) return start + index;
    depth += '(<'.includes(mark) ? 1 : ')>'.includes(mark) ? -1 : 0;
  }
  return schema.length;
}

/** Spark's `name TYPE, ...`. Unlike in SQL, a name such as `e-mail` needs no backticks. */
function parseFieldList(schema: string): Field[] {
  const fields: Field[] = [];
  let position = 0;
  do {
    NAME.lastIndex = position;
    const [whole, quoted, bare] = NAME.exec(schema) ?? [];
    if (!whole) {
      throw new KindlingError(
        `The schema cannot be read from ${describeValue(schema.slice(position))} on. Write it like "id INT, \`full name\` STRING".`,
      );
    }
    const name = bare ?? quoted.replaceAll('``', '`');
    const start = position + whole.length;
    const end = endOfType(schema, start);
    fields.push({
      name,
      type: typeOf(
        name,
        schema
          .slice(start, end)
          .trim()
          .replace(/\snot\s+null$/i, ''),
      ),
    });
    position = end + 1;
  } while (position < schema.length);
  return fields;
}

function checkDepth(depth: number): void {
  if (depth > MAX_NESTING_DEPTH)
    throw new KindlingError(`The schema is nested more than the limit of ${MAX_NESTING_DEPTH} levels deep.`);
}

function partialType(path: string, spelling: unknown, depth: number): DataType {
  checkDepth(depth);
  if (isPlainObject(spelling)) return partialStruct(partialFields(`${path}.`, spelling, depth));
  if (!Array.isArray(spelling)) return typeOf(path, spelling);
  if (spelling.length === 1) return arrayOf(partialType(path, spelling[0], depth + 1));
  throw new KindlingError(`The schema must give the array "${path}" one type for its elements, as in ['string'].`);
}

function partialFields(prefix: string, types: Record<string, unknown>, depth: number): Field[] {
  return Object.entries(types).map(([name, type]) => ({ name, type: partialType(prefix + name, type, depth + 1) }));
}

function sparkType(path: string, type: unknown, depth: number): DataType {
  checkDepth(depth);
  if (!isPlainObject(type)) return typeOf(path, type);
  const inner = (part: unknown): DataType => sparkType(path, part, depth + 1);
  if (type.type === 'array') return arrayOf(inner(type.elementType));
  if (type.type === 'map') return mapOf(inner(type.keyType), inner(type.valueType));
  if (type.type !== 'struct') return typeOf(path, type.type);
  return { kind: 'struct', fields: sparkFields(`${path}.`, type.fields, depth) };
}

function sparkFields(prefix: string, fields: unknown, depth: number): Field[] {
  return [fields].flat().map((field) => {
    if (isPlainObject(field) && typeof field.name === 'string')
      return { name: field.name, type: sparkType(prefix + field.name, field.type, depth + 1) };
    throw new KindlingError(
      `The schema lists ${describeValue(field)}, where a field such as { name: 'id', type: 'bigint' } should be.`,
    );
  });
}

function parseJsonText(schema: string): unknown {
  try {
    return JSON.parse(schema);
  } catch (error) {
    throw new KindlingError(`The schema starts like JSON, but is not: ${(error as Error).message}.`);
  }
}

function listedFields(schema: unknown): Field[] | undefined {
  if (Array.isArray(schema)) return sparkFields('', schema, 0);
  if (isPlainObject(schema)) return schema.type === 'struct' ? sparkFields('', schema.fields, 0) : undefined;
  const whole = /^\s*struct\s*</i.test(schema as string) ? typeOf('*', schema) : undefined;
  return whole?.kind === 'struct' ? whole.fields : parseFieldList(schema as string);
}

export function parseSchema(given: ReadSchema): DeclaredSchema {
  const schema = typeof given === 'string' && /^\s*\{/.test(given) ? parseJsonText(given) : given;
  const fields = listedFields(schema);
  if (!fields) return { isComplete: false, fields: partialFields('', schema as Record<string, unknown>, 0) };
  const names = new Set<string>();
  const repeated = fields.find(({ name }) => names.size === names.add(name).size);
  if (repeated) throw new KindlingError(`The schema names column "${repeated.name}" twice.`);
  if (fields.length === 0) throw new KindlingError('The schema lists no columns. Leave it out to have them inferred.');
  return { isComplete: true, fields };
}
