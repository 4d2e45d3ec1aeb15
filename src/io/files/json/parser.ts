import { hashBytes } from '../../../engine/data/columns/dictionary.ts';
import { NO_DECIMAL_MARK, readPlainNumber } from '../fields/plain-values.ts';
import { BACKSLASH, CR, decodeText, LF, QUOTE, SPACE, TAB } from '../input/bytes.ts';
import { excerpt, Unreadable } from '../input/errors.ts';
import { MAX_NESTING_DEPTH } from '../input/limits.ts';

/** A number that is not a safe integer, as it was written: `1.0` is a double, and an id keeps its digits. */
export class Numeral {
  constructor(readonly text: string) {}
}

/** A string that is text even though it looks like a date or NaN. */
export class Verbatim {
  constructor(readonly text: string) {}
}

export type JsonObject = Map<string, Json>;
export type Json = null | boolean | number | string | Numeral | Verbatim | Json[] | JsonObject;

export const OPEN_OBJECT = 123;
export const CLOSE_OBJECT = 125;
export const OPEN_ARRAY = 91;
export const CLOSE_ARRAY = 93;
export const COMMA = 44;
const COLON = 58;

const NUMBER = /^(-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?|NaN|-?Infinity)$/;
const WORDS = new Map<string, Json>([
  ['true', true],
  ['false', false],
  ['null', null],
]);

export const TOO_DEEP = `it is nested more than the limit of ${MAX_NESTING_DEPTH} levels deep. Flatten it first.`;

/** Up to this length, building ASCII text by hand beats the call to a decoder. */
const SHORT_TEXT = 24;

/** A cache of short strings. Keys recur in every record, and a `Map` hashes a reused string only once. */
const recentTexts = Array.from({ length: 4096 }, () => '');

const wholeNumber = new Float64Array(1);

/** Parses bytes. `JSON.parse` would need them as one string, round 64-bit ids and make `1.0` a whole number. */
export class JsonParser {
  /** Line breaks passed so far. */
  lines = 0;

  constructor(
    private readonly bytes: Uint8Array,
    public position = 0,
    public end = bytes.length,
  ) {}

  /** The next byte that is not white space, or -1 at the end. */
  peek(): number {
    const { bytes } = this;
    for (; this.position < this.end; this.position++) {
      const byte = bytes[this.position];
      if (byte === LF || (byte === CR && bytes[this.position + 1] !== LF)) this.lines++;
      else if (byte !== SPACE && byte !== TAB && byte !== CR) return byte;
    }
    return -1;
  }

  take(byte: number): boolean {
    if (this.peek() !== byte) return false;
    this.position++;
    return true;
  }

  value(depth = 0): Json {
    if (depth > MAX_NESTING_DEPTH) throw new Unreadable(TOO_DEEP);
    switch (this.peek()) {
      case QUOTE: {
        const isVerbatim = this.bytes[this.position + 1] === BACKSLASH;
        return isVerbatim ? new Verbatim(this.string()) : this.string();
      }
      case OPEN_OBJECT: {
        const members: JsonObject = new Map();
        this.eachMember((name) => {
          const [earlier, member] = [members.get(name), this.value(depth + 1)];
          if (earlier !== undefined && stringify(earlier) !== stringify(member))
            throw new Unreadable(`the name ${excerpt(name)} has two different values in one object.`);
          members.set(name, member);
        });
        return members;
      }
      case OPEN_ARRAY: {
        const elements: Json[] = [];
        this.eachElement(() => elements.push(this.value(depth + 1)));
        return elements;
      }
      default:
        return this.word();
    }
  }

  /** `read` must parse each member's value. */
  eachMember(read: (name: string) => void): void {
    this.sequence(OPEN_OBJECT, CLOSE_OBJECT, () => {
      if (this.peek() !== QUOTE) this.fail('a name in double quotes');
      const name = this.string();
      if (!this.take(COLON)) this.fail('a colon');
      read(name);
    });
  }

  /** `read` must parse each element. */
  eachElement(read: () => void): void {
    this.sequence(OPEN_ARRAY, CLOSE_ARRAY, read);
  }

  expectEnd(): void {
    if (this.peek() >= 0) this.fail('nothing more');
  }

  private sequence(open: number, close: number, read: () => void): void {
    if (!this.take(open)) this.fail(String.fromCharCode(open));
    while (!this.take(close)) {
      read();
      if (!this.take(COMMA) && this.peek() !== close) this.fail(`a comma or ${String.fromCharCode(close)}`);
    }
  }

  private fail(expected: string): never {
    const ahead = this.bytes.subarray(this.position, Math.min(this.end, this.position + 20));
    const found = ahead.length === 0 ? 'the text ends' : `there is ${excerpt(new TextDecoder().decode(ahead))}`;
    throw new Unreadable(`this is not valid JSON: ${expected} should come next, but ${found}.`);
  }

  private text(start: number, end: number): string {
    const { bytes } = this;
    if (end - start > SHORT_TEXT) return decodeText(bytes, start, end);
    const slot = hashBytes(bytes, start, end) & (recentTexts.length - 1);
    const recent = recentTexts[slot];
    let same = 0;
    while (start + same < end && recent.charCodeAt(same) === bytes[start + same]) same++;
    if (same === recent.length && start + same === end) return recent;
    const codes: number[] = [];
    for (let i = start; i < end; i++) {
      if (bytes[i] >= 0x80) return decodeText(bytes, start, end);
      codes.push(bytes[i]);
    }
    return (recentTexts[slot] = String.fromCharCode(...codes));
  }

  private string(): string {
    const { bytes } = this;
    const start = this.position;
    let hasEscapes = false;
    for (let i = start + 1; i < this.end && bytes[i] !== LF && bytes[i] !== CR; i++) {
      if (bytes[i] === BACKSLASH) {
        hasEscapes = true;
        i++;
      } else if (bytes[i] === QUOTE) {
        const text = hasEscapes ? this.unescape(this.text(start, i + 1)) : this.text(start + 1, i);
        this.position = i + 1;
        return text;
      }
    }
    return this.fail('a string that is closed on the same line');
  }

  private unescape(literal: string): string {
    try {
      return JSON.parse(literal) as string;
    } catch {
      return this.fail('a string with valid escapes');
    }
  }

  private word(): Json {
    const { bytes } = this;
    let end = this.position;
    while (
      end < this.end &&
      bytes[end] > SPACE &&
      bytes[end] !== COMMA &&
      bytes[end] !== CLOSE_ARRAY &&
      bytes[end] !== CLOSE_OBJECT
    )
      end++;
    if (readPlainNumber(bytes, this.position, NO_DECIMAL_MARK, wholeNumber, 0) === end) {
      this.position = end;
      return wholeNumber[0];
    }
    const word = this.text(this.position, end);
    const isNumber = NUMBER.test(word);
    if (!isNumber && !WORDS.has(word)) this.fail('a value');
    this.position = end;
    return isNumber ? numberOf(word) : WORDS.get(word)!;
  }
}

export function stringify(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(stringify).join(',')}]`;
  if (value instanceof Map)
    return `{${Array.from(value, ([name, member]) => `${JSON.stringify(name)}:${stringify(member)}`).join(',')}}`;
  return value instanceof Numeral ? value.text : JSON.stringify(value instanceof Verbatim ? value.text : value);
}

export function numberOf(text: string): number | Numeral {
  const number = text.includes('.') ? NaN : Number(text);
  return Number.isSafeInteger(number) && String(number) === text ? number : new Numeral(text);
}
