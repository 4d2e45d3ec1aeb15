// Between the plain data that cells see and the MongoDB driver's classes.
import { Binary, BSON, BSONRegExp, DBRef } from 'mongodb';
import { flagsOf, isDocument, mapFields } from './documents.ts';
import { extendedTypeOf } from './extended-json.ts';

/** A RegExp, if JavaScript can hold the pattern and its options unchanged. */
function regExpOf({ pattern, options }: BSONRegExp): RegExp | undefined {
  try {
    const converted = new RegExp(pattern, options);
    return converted.source === pattern && /^[ims]*$/.test(options) ? converted : undefined;
  } catch {
    return undefined;
  }
}

export function fromServer(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(fromServer);
  if (value instanceof DBRef) return fromServer(value.toJSON());
  if (!(value instanceof BSON.BSONValue)) return isDocument(value) ? mapFields(value, fromServer) : value;
  if (value instanceof Binary) {
    if (value.sub_type === Binary.SUBTYPE_DEFAULT) return Uint8Array.from(value.value());
    if (value.sub_type === Binary.SUBTYPE_UUID && value.length() === 16) return { $uuid: value.toUUID().toString() };
  }
  return (value instanceof BSONRegExp && regExpOf(value)) || BSON.EJSON.serialize(value, { relaxed: false });
}

export function toServer<T>(value: T): T {
  if (Array.isArray(value)) return value.map(toServer) as T;
  // The driver would drop the flag s, and send g as s.
  if (value instanceof RegExp) return new BSONRegExp(value.source, flagsOf(value)) as T;
  if (!isDocument(value)) return value;
  return (extendedTypeOf(value) ? BSON.EJSON.deserialize(value, { relaxed: false }) : mapFields(value, toServer)) as T;
}
