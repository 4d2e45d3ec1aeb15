// Reads the characters, escapes and classes of a regular expression in Java's syntax.
import { KindlingError } from '../../core/common/errors.ts';
import { complement, escapedSet, intersection, propertySet, rangeSet, singleSet, union } from './character-sets.ts';
import type { CaseRules, CharacterSet } from './character-sets.ts';

const MAX_NESTING_DEPTH = 200;
const CONTROL_ESCAPES: Record<string, number> = { t: 9, n: 10, f: 12, r: 13, a: 7, e: 27 };
const NUMBERED_ESCAPE =
  /0([0-3][0-7]{2}|[0-7]{1,2})|x([\da-fA-F]{2})|x\{([\da-fA-F]+)\}|u([dD][89abAB][\da-fA-F]{2})\\u([dD][c-fC-F][\da-fA-F]{2})|u([\da-fA-F]{4})|c([^])/uy;

export function unsupportedInRegex(pattern: string, what: string): KindlingError {
  return new KindlingError(`In the regular expression "${pattern}", ${what} is not supported. Write it another way.`);
}

/** Writes what is between `\Q` and `\E` as escapes. */
function withoutQuoting(pattern: string): string {
  const escape = (character: string): string => `\\x{${character.codePointAt(0)!.toString(16)}}`;
  return pattern.replace(/\\Q([^]*?)(?:\\E|$)|\\[^]/g, (whole, quoted?: string) =>
    quoted === undefined ? whole : Array.from(quoted, escape).join(''),
  );
}

export class RegexReader {
  /** The letters of the flags that are on at this point. */
  flags = '';
  private readonly text: string;
  private position = 0;
  private depth = 0;

  constructor(readonly pattern: string) {
    this.text = withoutQuoting(pattern);
  }

  get rules(): CaseRules {
    const [ignoresCase, unicodeCase, unicodeClasses] = ['i', 'u', 'U'].map((flag) => this.flags.includes(flag));
    return { ignoresCase, unicodeCase, unicodeClasses };
  }

  invalid(cause: string): KindlingError {
    return new KindlingError(
      `The regular expression "${this.pattern}" cannot be used: ${cause}. Escape a literal character with a backslash.`,
    );
  }

  unsupported(what: string): KindlingError {
    return unsupportedInRegex(this.pattern, what);
  }

  /** Takes what a sticky pattern matches here, with no regard to the flag `x`. */
  take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.position;
    const match = pattern.exec(this.text);
    if (match) this.position = pattern.lastIndex;
    return match;
  }

  /** Like `take`, after any spaces and comments that the flag `x` allows. */
  accept(pattern: RegExp): RegExpExecArray | null {
    if (this.flags.includes('x')) this.take(/(?:[ \t-\r]|#.*)*/y);
    return this.take(pattern);
  }

  nested<T>(read: () => T): T {
    if (++this.depth > MAX_NESTING_DEPTH) throw this.unsupported(`nesting deeper than ${MAX_NESTING_DEPTH}`);
    const result = read();
    this.depth--;
    return result;
  }

  /** A character, an escape or a class in brackets. */
  readSet(): CharacterSet {
    const set = this.readNamedSet();
    return set ?? singleSet(this.readCode(), this.rules);
  }

  private readNamedSet(): CharacterSet | undefined {
    if (this.accept(/\[/y)) return this.nested(() => this.readClass());
    const letter = this.take(/\\([dswhv])/iy)?.[1];
    if (letter) return escapedSet(letter, this.rules);
    const [written, p, braced, single] = this.take(/\\(p)(?:\{([^}]*)\}|([^]))/iy) ?? [];
    if (!written) return undefined;
    const set = propertySet(braced ?? single, this.rules);
    if (!set) throw this.unsupported(`the class ${written}`);
    return p === 'P' ? complement(set) : set;
  }

  private readCode(): number {
    const character = this.accept(/[^]/uy)?.[0];
    if (character === undefined) throw this.invalid('a [ is never closed');
    if (character !== '\\') return character.codePointAt(0)!;
    const [numbered, octal, byte, braced, high, low, unit, control] = this.take(NUMBERED_ESCAPE) ?? [];
    if (octal) return parseInt(octal, 8);
    if (control) return control.codePointAt(0)! ^ 64;
    if (high) return String.fromCharCode(parseInt(high, 16), parseInt(low, 16)).codePointAt(0)!;
    if (numbered) {
      const code = parseInt(byte ?? braced ?? unit, 16);
      if (code > 0x10ffff) throw this.invalid(`\\${numbered} is no character`);
      return code;
    }
    const escaped = this.take(/[^]/uy)?.[0];
    if (escaped === undefined) throw this.invalid('it ends with a backslash');
    if ('GNX'.includes(escaped)) throw this.unsupported(`\\${escaped}`);
    if (!/[a-zA-Z\d]/.test(escaped)) return escaped.codePointAt(0)!;
    if (escaped in CONTROL_ESCAPES) return CONTROL_ESCAPES[escaped];
    throw this.invalid(`\\${escaped} has no meaning here`);
  }

  private readRange(): CharacterSet {
    const first = this.readCode();
    if (!this.accept(/-(?![[\]])/y)) return singleSet(first, this.rules);
    const last = this.readCode();
    if (last < first) throw this.invalid('a range ends before it starts');
    return rangeSet(first, last, this.rules);
  }

  /** After the opening bracket. A `]` that comes first is a member. */
  private readClass(): CharacterSet {
    const isNegated = this.take(/\^/y);
    const operands: CharacterSet[][] = [[]];
    do {
      if (this.accept(/&&&/y)) throw this.unsupported('&&&');
      if (this.accept(/&&/y)) operands.push([]);
      else operands.at(-1)!.push(this.readNamedSet() ?? this.readRange());
    } while (!this.accept(/\]/y));
    if (operands.some((sets) => sets.length === 0)) throw this.unsupported('&& with nothing on one side');
    const set = operands.map(union).reduce(intersection);
    return isNegated ? complement(set) : set;
  }
}
