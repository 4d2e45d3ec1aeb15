import { base64 } from '@scure/base';
import { KindlingError } from '../../core/common/errors.ts';
import { BINARY, BOOLEAN, isNumeric, LONG, STRING } from '../../data/columns/data-types.ts';
import type { Long } from '../../data/columns/values.ts';
import { charsetNamed, latin1Bytes, utf8Bytes, validUtf8 } from '../formats/charsets.ts';
import { fromHex, toHex } from '../values/binary-text.ts';
import { ValueError } from '../values/longs.ts';
import { valueText } from '../values/value-text.ts';
import { fixed, MAY_FAIL, type Definition, type Definitions } from './definition.ts';
import { entry, unlisted } from './entry.ts';

const WHOLE_BASE64 = /^(?:[A-Za-z\d+/]{4})*(?:[A-Za-z\d+/]{2}(?:==)?|[A-Za-z\d+/]{3}=?)?$/;

/** In lines of 76 characters, as for MIME. */
function toBase64(bytes: Uint8Array): string {
  return base64.encode(bytes).replace(/.{76}(?!$)/g, '$&\r\n');
}

/** Unlike the library, `atob` takes missing padding and stray last bits, as Java does. */
export function fromBase64(digits: string): Uint8Array | undefined {
  return WHOLE_BASE64.test(digits) ? latin1Bytes(atob(digits)) : undefined;
}

function orFail<T>(result: T | undefined, describe: () => string): T {
  if (result === undefined) throw new ValueError(describe());
  return result;
}

function unbase64(text: string): Uint8Array {
  const digits = text.replace(/[^A-Za-z\d+/=]/g, '');
  return orFail(
    fromBase64(digits),
    () => `'${text.slice(0, 100)}' is not base 64. Use try_to_binary to get null instead.`,
  );
}

const BINARY_READERS = new Map<string, (text: string) => Uint8Array | undefined>([
  ['hex', fromHex],
  ['base64', (text) => (/=\s/.test(text) ? undefined : fromBase64(text.replace(/\s/g, '')))],
  ['utf-8', utf8Bytes],
  ['utf8', utf8Bytes],
]);

function toBinary(text: string, format = 'hex'): Uint8Array {
  const read = BINARY_READERS.get(format.toLowerCase());
  if (!read) throw new KindlingError(`to_binary reads 'hex', 'base64' or 'utf-8', but it was given '${format}'.`);
  return orFail(read(text), () => `'${text.slice(0, 100)}' is not ${format}. Use try_to_binary to get null instead.`);
}

function encode(text: string, charset: string): Uint8Array {
  return orFail(
    charsetNamed(charset).encode(text),
    () => `'${text.slice(0, 100)}' cannot be written in ${charset}. Use utf-8.`,
  );
}

function decode(bytes: Uint8Array, charset: string): string {
  const describe = (): string =>
    `The bytes ${toHex(bytes.subarray(0, 50))} are not valid ${charset}. Check their character set.`;
  return orFail(charsetNamed(charset).decode(bytes), describe);
}

const hexadecimal: Definition = (types, args) => {
  const [type] = types;
  const ofNumber = fixed([LONG], STRING, (value: Long) => BigInt.asUintN(64, BigInt(value)).toString(16).toUpperCase());
  const ofText = fixed([STRING], STRING, (text: string) => toHex(utf8Bytes(text)));
  return (type?.kind === 'binary' ? fixed([BINARY], STRING, toHex) : type && isNumeric(type) ? ofNumber : ofText)(
    types,
    args,
  );
};

export const ENCODING_FUNCTIONS: Definitions = {
  base64: entry('column', 'Text or bytes in base 64.', fixed([BINARY], STRING, toBase64)),
  unbase64: entry('column', 'The bytes of a text in base 64.', fixed([STRING], BINARY, unbase64, MAY_FAIL)),
  hex: entry('column', 'An integer, text or bytes in hexadecimal digits.', hexadecimal),
  unhex: entry(
    'column',
    'The bytes of a text of hexadecimal digits, or null.',
    fixed([STRING], BINARY, (digits: string) => fromHex(digits) ?? null),
  ),
  to_binary: entry(
    'column, format?: string',
    "The bytes of a text in `'hex'`, `'base64'` or `'utf-8'`. The first is the default.",
    fixed([STRING, STRING], BINARY, toBinary, { ...MAY_FAIL, optional: 1 }),
  ),
  try_to_binary: entry(
    'column, format?: string',
    'As `to_binary`, but null for text that does not fit.',
    fixed(
      [STRING, STRING],
      BINARY,
      (text: string, format = 'hex') => BINARY_READERS.get(format.toLowerCase())?.(text) ?? null,
      { optional: 1 },
    ),
  ),
  encode: entry(
    'column, charset: string',
    "The bytes of the text in a character set such as `'utf-8'`.",
    fixed([STRING, STRING], BINARY, encode, MAY_FAIL),
  ),
  $decode: unlisted(fixed([BINARY, STRING], STRING, decode, MAY_FAIL)),
  is_valid_utf8: entry(
    'column',
    'Whether the bytes are valid UTF-8.',
    fixed([BINARY], BOOLEAN, (bytes: Uint8Array) => validUtf8(bytes) !== undefined),
  ),
  make_valid_utf8: entry(
    'column',
    'The bytes as text, with � for what is not UTF-8.',
    fixed([BINARY], STRING, (bytes: Uint8Array) => valueText(bytes, BINARY)),
  ),
  validate_utf8: entry(
    'column',
    'The bytes as text. It is an error if they are not UTF-8.',
    fixed([BINARY], STRING, (bytes: Uint8Array) => decode(bytes, 'utf-8'), MAY_FAIL),
  ),
  try_validate_utf8: entry(
    'column',
    'The bytes as text, or null if they are not UTF-8.',
    fixed([BINARY], STRING, (bytes: Uint8Array) => validUtf8(bytes) ?? null),
  ),
};
