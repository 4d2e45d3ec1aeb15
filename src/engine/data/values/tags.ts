/** The first byte of each value. A byte from `SMALL_INTEGER` up is itself a whole number. */
export const Tag = {
  undefined: 0,
  null: 1,
  false: 2,
  true: 3,
  /** Two bytes, unsigned. */
  uint16: 4,
  int32: 5,
  float64: 6,
  int64: 7,
  /** Hexadecimal text, for what does not fit in 64 bits. */
  hugeInteger: 8,
  /** A length, then a byte for each character. */
  ascii: 9,
  /** A length, then each UTF-16 unit as a variable-length number, which keeps lone surrogates. */
  text: 10,
  symbol: 11,
  pair: 12,
  array: 13,
  /** The number of a shape, then a value for each of its keys. */
  shaped: 14,
  /** The number of a shape without keys, then a count of keys and values: for objects that serve as maps. */
  keyed: 15,
  /** A built-in object, then the class and fields of a subclass or a regular expression's match, as for `keyed`. */
  extended: 16,
  date: 17,
  regExp: 18,
  map: 19,
  set: 20,
  binary: 21,
  error: 22,
} as const;

export const SMALL_INTEGER = 32;

/** The stream ends with the position of its table of shapes, in this many bytes. */
export const TRAILER_BYTES = 4;

export const VIEW_TYPES = [
  Uint8Array,
  Int8Array,
  Uint8ClampedArray,
  Uint16Array,
  Int16Array,
  Uint32Array,
  Int32Array,
  Float32Array,
  Float64Array,
  BigUint64Array,
  BigInt64Array,
  DataView,
] as const;

export const ERROR_TYPES = [TypeError, RangeError, SyntaxError, ReferenceError, EvalError, URIError, Error] as const;

const WELL_KNOWN_SYMBOLS = new Map(
  Object.getOwnPropertyNames(Symbol).map((name) => [Reflect.get(Symbol, name) as unknown, name]),
);

/** Text from which another thread gets the same symbol. One made by `Symbol()` has none. */
export function symbolName(symbol: symbol): string | undefined {
  const key = Symbol.keyFor(symbol);
  return key === undefined ? WELL_KNOWN_SYMBOLS.get(symbol) : `:${key}`;
}

export function symbolNamed(name: string): symbol {
  return name.startsWith(':') ? Symbol.for(name.slice(1)) : (Reflect.get(Symbol, name) as symbol);
}
