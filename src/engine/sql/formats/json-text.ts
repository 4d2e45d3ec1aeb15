// JSON as Spark's parser reads it. `JSON.parse` would round large numbers, drop repeated keys and refuse single quotes.
import { doubleText } from '../values/value-text.ts';

export type Json = null | boolean | string | Json[] | JsonNumber | JsonObject;

export class JsonNumber {
  constructor(readonly text: string) {}

  get isInteger(): boolean {
    return /^-?\d+$/.test(this.text);
  }

  get value(): number {
    return Number(this.text.replace('INF', 'Infinity'));
  }
}

export class JsonObject {
  constructor(readonly entries: [key: string, value: Json][]) {}
}

export interface JsonSyntax {
  allowComments?: boolean;
  allowUnquotedFieldNames?: boolean;
  allowSingleQuotes?: boolean;
  allowNumericLeadingZeros?: boolean;
  allowNonNumericNumbers?: boolean;
  allowBackslashEscapingAnyCharacter?: boolean;
  allowUnquotedControlChars?: boolean;
}

/** What the functions that take no options accept. */
const LENIENT: JsonSyntax = { allowSingleQuotes: true, allowUnquotedControlChars: true };
const MAX_NESTING_DEPTH = 1000;
const ESCAPES: Record<string, string> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', '"': '"', '\\': '\\', '/': '/' };

const SPACE_AND_COMMENTS = /(?:[ \t\r\n]|\/\/.*|\/\*[^]*?\*\/)*/y;
const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?(?![\w.])/y;
const PADDED_NUMBER = /-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?(?![\w.])/y;
const NON_NUMBER = /NaN|[+-]?Infinity|[+-]INF/y;
const WORD = /(?:true|false|null)(?!\w)/y;
const BARE_NAME = /[\p{L}\p{N}_$@#*+-]+/uy;
const HEX_UNIT = /[\da-fA-F]{4}/y;

/** Each method gives undefined at a mistake, since throwing for each bad row would be slow. */
class JsonReader {
  private at = 0;

  constructor(
    private readonly text: string,
    private readonly syntax: JsonSyntax,
    private readonly sources?: Map<Json, string>,
  ) {}

  get isAtEnd(): boolean {
    return this.peek() === undefined;
  }

  value(depth: number): Json | undefined {
    if (!this.sources) return this.parseValue(depth);
    this.peek();
    const [start, value] = [this.at, this.parseValue(depth)];
    if (typeof value === 'object') this.sources.set(value, this.text.slice(start, this.at));
    return value;
  }

  private parseValue(depth: number): Json | undefined {
    if (depth > MAX_NESTING_DEPTH) return undefined;
    if (this.accept('[')) return this.list(']', () => this.value(depth + 1));
    if (this.accept('{')) {
      const entries = this.list('}', () => this.entry(depth + 1));
      return entries && new JsonObject(entries);
    }
    if (this.seesQuote()) return this.string();
    const { allowNumericLeadingZeros, allowNonNumericNumbers } = this.syntax;
    const number =
      this.take(allowNumericLeadingZeros ? PADDED_NUMBER : NUMBER) ?? (allowNonNumericNumbers && this.take(NON_NUMBER));
    if (number) return new JsonNumber(number);
    const word = this.take(WORD);
    return word === undefined ? undefined : word === 'null' ? null : word === 'true';
  }

  private take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    return pattern.test(this.text) ? this.text.slice(this.at, (this.at = pattern.lastIndex)) : undefined;
  }

  private peek(): string {
    if (this.syntax.allowComments) this.take(SPACE_AND_COMMENTS);
    let next = this.text[this.at];
    while (next === ' ' || next === '\n' || next === '\t' || next === '\r') next = this.text[++this.at];
    return next;
  }

  private accept(character: string): boolean {
    if (this.peek() !== character) return false;
    this.at++;
    return true;
  }

  private seesQuote(): boolean {
    return this.peek() === '"' || (this.peek() === "'" && this.syntax.allowSingleQuotes === true);
  }

  private list<T>(closing: string, read: () => T | undefined): T[] | undefined {
    const items: T[] = [];
    if (this.accept(closing)) return items;
    do {
      const item = read();
      if (item === undefined) return undefined;
      items.push(item);
    } while (this.accept(','));
    return this.accept(closing) ? items : undefined;
  }

  private entry(depth: number): [string, Json] | undefined {
    const key = this.seesQuote()
      ? this.string()
      : this.syntax.allowUnquotedFieldNames
        ? this.take(BARE_NAME)
        : undefined;
    const value = key !== undefined && this.accept(':') ? this.value(depth) : undefined;
    return value === undefined ? undefined : [key!, value];
  }

  private escaped(): string | undefined {
    const { allowSingleQuotes, allowBackslashEscapingAnyCharacter } = this.syntax;
    const letter = this.text[this.at++];
    if (letter === 'u') {
      const digits = this.take(HEX_UNIT);
      return digits && String.fromCharCode(parseInt(digits, 16));
    }
    return (
      ESCAPES[letter] ??
      (allowBackslashEscapingAnyCharacter || (letter === "'" && allowSingleQuotes) ? letter : undefined)
    );
  }

  private string(): string | undefined {
    const { text } = this;
    const quote = text[this.at++];
    let [result, start] = ['', this.at];
    while (this.at < text.length) {
      const character = text[this.at++];
      if (character === quote) return result + text.slice(start, this.at - 1);
      if (character < ' ' && !this.syntax.allowUnquotedControlChars) return undefined;
      if (character !== '\\') continue;
      result += text.slice(start, this.at - 1);
      const escaped = this.escaped();
      if (escaped === undefined) return undefined;
      result += escaped;
      start = this.at;
    }
    return undefined;
  }
}

/** The first value in the text, whatever follows it, or undefined if that is malformed. */
export function parseJson(text: string, syntax = LENIENT): Json | undefined {
  return new JsonReader(text, syntax).value(0);
}

/** The same, and whether nothing follows it. `sources` is given the text of each array and object. */
export function parseFirstJson(
  text: string,
  syntax: JsonSyntax,
  sources?: Map<Json, string>,
): { json: Json | undefined; isAlone: boolean } {
  const reader = new JsonReader(text, syntax, sources);
  return { json: reader.value(0), isAlone: reader.isAtEnd };
}

function unitEscape(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`;
}

/** With its quotes. Spark's escapes have capital digits. */
export function jsonString(text: string): string {
  const quoted = JSON.stringify(text);
  return quoted.replace(/\\u(....)|\\./g, (escape, digits?: string) =>
    digits ? `\\u${digits.toUpperCase()}` : escape,
  );
}

export function jsonDouble(value: number, text = doubleText(value)): string {
  return Number.isFinite(value) ? text : `"${text}"`;
}

/** As Spark writes a part of its input again: without spaces, and with fractions as doubles. */
export function jsonText(json: Json): string {
  if (typeof json === 'string') return jsonString(json);
  if (json instanceof JsonNumber) return json.isInteger ? String(BigInt(json.text)) : jsonDouble(json.value);
  if (json instanceof JsonObject)
    return `{${json.entries.map(([key, value]) => `${jsonText(key)}:${jsonText(value)}`).join(',')}}`;
  return Array.isArray(json) ? `[${json.map(jsonText).join(',')}]` : String(json);
}

/** Spark escapes astral characters where it writes JSON straight to bytes. */
export function escapedJsonText(json: Json): string {
  return jsonText(json).replace(/[\uD800-\uDFFF]/g, unitEscape);
}

/** A string as it is, and anything else as JSON. */
export function contentText(json: Json): string {
  return typeof json === 'string' ? json : escapedJsonText(json);
}
