/**
 * Translates a regular expression from the syntax and meaning of Java 17 to JavaScript's, and refuses what it cannot.
 *
 * No flag is left to JavaScript, whose rules for case and for the ends of lines differ: each part is written out under
 * the flags that hold there. The two also differ in loops. JavaScript forgets the groups in a loop on each round, and
 * rejects a round that matches nothing, where Java accepts it and leaves the loop.
 */
import { escapedSet } from './character-sets.ts';
import { RegexReader } from './regex-reader.ts';

export interface JavaRegex {
  pattern: string;
  /** Global, and with more groups than the pattern has. */
  regex: RegExp;
  /** The number in `regex` of each group of the pattern, from 0. Undefined where Java could capture something else. */
  groups: (number | undefined)[];
  groupsByName: Map<string, number>;
}

interface Part {
  source: string;
  mayBeEmpty: boolean;
  /** Whether it may try the empty match before a longer one. */
  mayPreferEmpty?: boolean;
  /** The groups that every match of it captures. */
  captures: number[];
}

const assertion = (source: string): Part => ({ source, mayBeEmpty: true, captures: [] });
const consuming = (source: string): Part => ({ source, mayBeEmpty: false, captures: [] });

const LINE_ENDS = '\\n\\r\\x85\\u2028\\u2029';
const NOT_WITHIN_CRLF = '(?<!\\r(?=\\n))';
const BASE_AND_MARKS = '[\\p{L}\\p{Nd}]\\p{Mn}+';

function anchorSource(anchor: string, flags: string): string {
  const [ends, whole] = flags.includes('d') ? ['\\n', ''] : [LINE_ENDS, NOT_WITHIN_CRLF];
  const isMultiline = flags.includes('m');
  if (anchor === '^' && isMultiline) return `(?<![^${ends}])(?!$)${whole}`;
  if (anchor === '$' && isMultiline) return `(?![^${ends}])${whole}`;
  if (anchor === '^' || anchor === '\\A') return '^';
  return anchor === '\\z' ? '$' : `(?=(?:${whole && '\\r\\n|'}[${ends}])?$)${whole}`;
}

/** Unlike `\w`, a boundary counts every letter and digit, and the accents that follow one. */
function boundarySource(isBoundary: boolean, { rules }: RegexReader): string {
  const word = rules.unicodeClasses ? escapedSet('w', rules).source : '[\\p{L}\\p{Nd}_]';
  const before = `${word}|${BASE_AND_MARKS}`;
  const after = `${word}|\\p{Mn}(?<=${BASE_AND_MARKS})`;
  const [inWord, outside] = isBoundary ? ['!', '='] : ['=', '!'];
  return `(?:(?<=${before})(?${inWord}${after})|(?<!${before})(?${outside}${after}))`;
}

class Translator {
  readonly groupsByName = new Map<string, number>();
  readonly unreliable = new Set<number>();
  /** Java keeps what these captured in an attempt that then failed. */
  readonly leaking = new Set<number>();
  groupCount = 0;
  private atomicCount = 0;
  private choiceCount = 0;
  private isBehind = false;
  /** The groups that have certainly captured at this point. */
  private captured: number[] = [];

  constructor(private readonly reader: RegexReader) {}

  alternatives(): Part {
    const parts = [this.sequence()];
    while (this.reader.accept(/\|/y)) parts.push(this.sequence());
    if (parts.length === 1) return parts[0];
    this.choiceCount++;
    return {
      source: parts.map(({ source }) => source).join('|'),
      mayBeEmpty: parts.some(({ mayBeEmpty }) => mayBeEmpty),
      mayPreferEmpty: parts.some((part, i) => (i < parts.length - 1 ? part.mayBeEmpty : part.mayPreferEmpty)),
      captures: [],
    };
  }

  private sequence(): Part {
    const before = this.captured.length;
    const parts: Part[] = [];
    while (!this.reader.accept(/(?=[|)]|$)/y)) {
      const flags = this.reader.take(/\(\?([idmsuxU]*)(?:-([idmsuxU]*))?\)/y);
      if (flags) this.setFlags(flags[1], flags[2]);
      else {
        parts.push(this.quantified());
        this.captured.push(...parts.at(-1)!.captures);
      }
    }
    const mayBeEmpty = parts.every((part) => part.mayBeEmpty);
    return {
      source: parts.map(({ source }) => source).join(''),
      mayBeEmpty,
      mayPreferEmpty: mayBeEmpty && parts.some((part) => part.mayPreferEmpty),
      captures: this.captured.splice(before),
    };
  }

  private mark(groups: Set<number>, firstGroup: number): void {
    for (let group = firstGroup; group <= this.groupCount; group++) groups.add(group);
  }

  private setFlags(on: string, off = ''): void {
    const [added, removed] = [on, off].map((flags) => flags.replace('U', 'Uu'));
    this.reader.flags = [...new Set(this.reader.flags + added)].filter((flag) => !removed.includes(flag)).join('');
  }

  private quantified(): Part {
    const { reader } = this;
    const firstGroup = this.groupCount + 1;
    const body = this.atom();
    const [written, least, comma, most] = reader.accept(/[*+?]|\{(\d+)(,)?(\d+)?\}/y) ?? [];
    if (!written) return body;
    const min = Number(least ?? written === '+');
    const max = written === '?' ? 1 : least && !comma ? min : Number(most ?? Infinity);
    if (max < min) throw reader.invalid(`the counts in ${written} are out of order`);
    const mode = reader.accept(/[?+]/y)?.[0];
    if (min !== max) this.choiceCount++;
    if (max > 1 && min !== max && body.mayPreferEmpty)
      throw reader.unsupported('repeating a part that prefers to match nothing');
    for (let group = firstGroup; max > 1 && group <= this.groupCount; group++) {
      if (body.mayBeEmpty || !body.captures.includes(group)) this.unreliable.add(group);
    }
    const isLazy = mode === '?';
    const asChoice = isLazy ? `(?:|${body.source})` : `(?:${body.source}|)`;
    const loop = {
      source: body.mayBeEmpty && min === 0 && max === 1 ? asChoice : `(?:${body.source})${written}${isLazy ? '?' : ''}`,
      mayBeEmpty: min === 0 || body.mayBeEmpty,
      mayPreferEmpty: body.mayPreferEmpty || (isLazy && (min === 0 || body.mayBeEmpty)),
      captures: min === 0 ? [] : body.captures,
    };
    return mode === '+' ? this.atomic(loop, firstGroup) : loop;
  }

  /** A lookahead is never retried, so it can stand for an atomic group. */
  private atomic(part: Part, firstGroup: number): Part {
    this.mark(this.leaking, firstGroup);
    if (this.isBehind) throw this.reader.unsupported('an atomic or possessive part of a lookbehind');
    const name = `a${this.atomicCount++}`;
    return { ...part, source: `(?:(?=(?<${name}>${part.source}))\\k<${name}>)`, mayPreferEmpty: false };
  }

  private atom(): Part {
    const { reader } = this;
    const { flags } = reader;
    if (reader.take(/\(/y)) return reader.nested(() => this.group());
    if (reader.take(/\./y))
      return consuming(`[^${flags.includes('s') ? '' : flags.includes('d') ? '\\n' : LINE_ENDS}]`);
    if (reader.take(/\\R/y)) return consuming(`(?:\\r\\n|[\\v\\f${LINE_ENDS}])`);
    if (reader.take(/\\b\{g\}/y)) throw reader.unsupported('\\b{g}');
    const anchor = reader.take(/[$^]|\\[AZzbB]/y)?.[0];
    if (anchor)
      return assertion(/b/i.test(anchor) ? boundarySource(anchor === '\\b', reader) : anchorSource(anchor, flags));
    const reference = reader.take(/\\([1-9])|\\k<(\w+)>/y);
    if (reference) return this.backReference(reference);
    if (reader.take(/(?=\{\d+(?:,\d*)?\})/y)) return assertion('');
    const stray = reader.take(/[*+?{]/y);
    if (stray) throw reader.invalid(`${stray[0]} has nothing to repeat`);
    return consuming(reader.readSet().source);
  }

  private backReference([, digit, name]: RegExpExecArray): Part {
    const { reader } = this;
    let group = digit ? Number(digit) : this.groupsByName.get(name);
    if (group === undefined) throw reader.invalid(`no group before it is named ${name}`);
    // Further digits belong to the number while there is such a group.
    while (digit && group * 10 <= this.groupCount) {
      const next = reader.take(new RegExp(`[0-${Math.min(9, this.groupCount - group * 10)}]`, 'y'));
      if (!next) break;
      group = group * 10 + Number(next[0]);
    }
    if (reader.rules.ignoresCase) throw reader.unsupported('a back reference that ignores case');
    if (this.isBehind) throw reader.invalid('a lookbehind has a back reference');
    // In JavaScript such a reference matches the empty text, and in Java nothing.
    if (!this.captured.includes(group) || this.unreliable.has(group))
      throw reader.unsupported('a back reference to a group that may not have matched');
    return assertion(`\\k<g${group}>`);
  }

  /** After the opening parenthesis. */
  private group(): Part {
    const { reader, isBehind, choiceCount } = this;
    const { flags } = reader;
    const [opening, kind, name, on, off] =
      reader.take(/\?(?:(<?[=!]|>)|<([a-zA-Z][a-zA-Z\d]*)>|([idmsuxU]*)(?:-([idmsuxU]*))?:)/y) ?? [];
    if (!opening && reader.take(/\?/y)) throw reader.invalid('(? starts no known kind of group');
    const firstGroup = this.groupCount + 1;
    const captures = !opening || name !== undefined;
    if (captures) this.groupCount++;
    if (name && this.groupsByName.has(name)) throw reader.invalid(`two groups are named ${name}`);
    if (name) this.groupsByName.set(name, firstGroup);
    if (on !== undefined) this.setFlags(on, off);
    if (kind && kind !== '>') this.isBehind = kind[0] === '<';
    const body = this.alternatives();
    if (!reader.accept(/\)/y)) throw reader.invalid('a ( is never closed');
    [reader.flags, this.isBehind] = [flags, isBehind];
    if (captures)
      return { ...body, source: `(?<g${firstGroup}>${body.source})`, captures: [firstGroup, ...body.captures] };
    if (!kind) return { ...body, source: `(?:${body.source})` };
    if (kind === '>') return this.atomic(body, firstGroup);
    // JavaScript matches a lookbehind backwards, and forgets what a negative lookaround captured.
    const capturesAlike = kind === '=' || (kind === '<=' && choiceCount === this.choiceCount);
    this.mark(capturesAlike ? this.leaking : this.unreliable, firstGroup);
    return { ...assertion(`(?${kind}${body.source})`), captures: capturesAlike ? body.captures : [] };
  }
}

export function javaRegex(pattern: string): JavaRegex {
  const reader = new RegexReader(pattern);
  const translator = new Translator(reader);
  const { source: named, captures } = translator.alternatives();
  if (reader.take(/\)/y)) throw reader.invalid('a ) closes nothing');
  // Groups are numbered last, since a possessive quantifier adds one in front of those that it repeats.
  const numbers = new Map<string, number>([['g0', 0]]);
  const source = named.replace(/\(\?<([ag]\d+)>|\\k<(\w+)>/g, (_, opened?: string, referenced?: string) => {
    if (!opened) return `(?:\\${numbers.get(referenced!)})`;
    numbers.set(opened, numbers.size);
    return '(';
  });
  const { groupCount, groupsByName, unreliable, leaking } = translator;
  for (const group of leaking) if (!captures.includes(group)) unreliable.add(group);
  const groups = Array.from({ length: groupCount + 1 }, (_, i) =>
    unreliable.has(i) ? undefined : numbers.get(`g${i}`),
  );
  return { pattern, regex: new RegExp(source, 'gu'), groups, groupsByName };
}
