import { arrayOf, DOUBLE, isAtomic, isNumeric, isTemporal, NULL, TIMESTAMP } from '../../data/columns/data-types.ts';
import type { DataType, Field } from '../../data/columns/types.ts';

function widerFields(a: Field[], b: Field[]): DataType | undefined {
  if (a.length !== b.length) return undefined;
  const fields = a.map(({ name, type }, i) => ({ name, type: widerType(type, b[i].type) }));
  return fields.every((field) => field.type) ? { kind: 'struct', fields: fields as Field[] } : undefined;
}

function widerType(a: DataType, b: DataType): DataType | undefined {
  if (a.kind === 'null') return b;
  if (b.kind === 'null') return a;
  if (a.kind === 'array' && b.kind === 'array') {
    const element = widerType(a.element, b.element);
    return element && arrayOf(element);
  }
  if (a.kind === 'map' && b.kind === 'map') {
    const [key, value] = [widerType(a.key, b.key), widerType(a.value, b.value)];
    return key && value && { kind: 'map', key, value };
  }
  if (a.kind === 'struct' && b.kind === 'struct') return widerFields(a.fields, b.fields);
  if (a.kind === b.kind) return a;
  if (!isAtomic(a) || !isAtomic(b)) return undefined;
  if (a.kind === 'string') return b;
  if (b.kind === 'string') return a;
  if (isNumeric(a) && isNumeric(b)) return DOUBLE;
  return isTemporal(a) && isTemporal(b) ? TIMESTAMP : undefined;
}

/** The type in which values of these types are compared or mixed. Text is cast to the other, as in ANSI mode. */
export function commonType(types: readonly DataType[]): DataType | undefined {
  return types.reduce<DataType | undefined>((common, type) => common && widerType(common, type), NULL);
}
