import { suggest } from '../../../engine/core/common/errors.ts';
import { arrayOf, typeName } from '../../../engine/data/columns/data-types.ts';
import type { DataType, Field } from '../../../engine/data/columns/types.ts';
import { excerpt, Unreadable } from '../input/errors.ts';

/** A struct in a schema that types only some of its fields. The file decides the rest. */
export function partialStruct(fields: Field[]): DataType {
  return { kind: 'struct', fields, isPartial: true } as DataType;
}

function isPartial(type: DataType): boolean {
  return type.kind === 'array' ? isPartial(type.element) : 'isPartial' in type;
}

/** A declared type, with the file's own types for the fields that it leaves open. */
export function completeType(declared: DataType, own: DataType, path: string): DataType {
  if (!isPartial(declared)) return declared;
  if (declared.kind === 'array' && own.kind === 'array')
    return arrayOf(completeType(declared.element, own.element, path));
  if (declared.kind !== 'struct' || own.kind !== 'struct') {
    const advice =
      own.kind === 'array'
        ? 'Put the type of its elements in [ ].'
        : `To have other values count as bad rows, give its whole type as text, such as 'struct<a: int>'.`;
    throw new Unreadable(
      `the schema takes ${excerpt(path)} for ${declared.kind}s, but the file has ${typeName(own)}. ${advice}`,
    );
  }
  const names = own.fields.map(({ name }) => name);
  const fields = [...own.fields];
  for (const { name, type } of declared.fields) {
    const i = names.includes(name)
      ? names.indexOf(name)
      : names.findIndex((n) => n.toLowerCase() === name.toLowerCase());
    if (i < 0) {
      throw new Unreadable(
        `${excerpt(path)} has no field ${excerpt(name)}, which the option schema names. ${suggest(name, names)}`,
      );
    }
    fields[i] = { name: names[i], type: completeType(type, own.fields[i].type, `${path}.${name}`) };
  }
  return { kind: 'struct', fields };
}
