import { nestingOf, type LogicalLine, type Token } from './tokens.ts';

/** The tokens from `start` to `end`, both included. */
export interface Span {
  start: number;
  end: number;
}

export interface Call extends Span {
  /** The last name before the bracket. */
  name: string;
  /** The names that lead to it, as in `df.write.mode.csv`. */
  path: string;
  args: (Span & { keyword?: string })[];
}

const KEYWORDS = new Set('and assert elif else for if in is not or return while with yield'.split(' '));

/** A logical line, with its brackets matched. One that is never closed ends with the line. */
export class Statement {
  readonly tokens: Token[];
  readonly indent: number;
  readonly calls: Call[] = [];
  /** For each token, the bracket that it lies in. For a closing bracket, that is the one it closes. */
  private readonly openers: (number | undefined)[] = [];
  private readonly closers = new Map<number, number>();
  private readonly callByOpener = new Map<number, Call>();

  constructor({ tokens, indent }: LogicalLine) {
    this.tokens = tokens;
    this.indent = indent.length;
    const open: { index: number; commas: number[] }[] = [];
    for (const [index, token] of tokens.entries()) {
      this.openers.push(open.at(-1)?.index);
      if (token.text === ',') open.at(-1)?.commas.push(index);
      if (nestingOf(token) > 0) open.push({ index, commas: [] });
      const closed = nestingOf(token) < 0 && open.pop();
      if (!closed) continue;
      this.closers.set(closed.index, index);
      if (this.textAt(closed.index) === '(' && this.followsValue(closed.index))
        this.addCall([closed.index, ...closed.commas, index]);
    }
  }

  textAt(index: number): string | undefined {
    return this.tokens[index]?.text;
  }

  /** The name that is given a value, if that is all that the line does. */
  get assigned(): string | undefined {
    return this.textAt(1) === '=' && this.tokens[0].kind === 'name' ? this.textAt(0) : undefined;
  }

  /** The innermost brackets around a token. They are a call's or a subscript's if they follow a value. */
  bracketsAround(index: number): (Span & { followsValue: boolean; call?: Call }) | undefined {
    const start = this.openers[index];
    if (start === undefined) return undefined;
    const end = this.closers.get(start) ?? this.tokens.length - 1;
    return { start, end, followsValue: this.followsValue(start), call: this.callByOpener.get(start) };
  }

  private followsValue(index: number): boolean {
    const before = this.tokens[index - 1] as Token | undefined;
    return before !== undefined && (before.kind === 'name' ? !KEYWORDS.has(before.text) : nestingOf(before) < 0);
  }

  /** `bounds` has the brackets, and the commas between them. */
  private addCall(bounds: number[]): void {
    const [opener] = bounds;
    const args = bounds.slice(1).flatMap((after, i): Call['args'] => {
      const [start, end] = [bounds[i] + 1, after - 1];
      if (start > end) return [];
      return [this.textAt(start + 1) === '=' ? { start: start + 2, end, keyword: this.textAt(start) } : { start, end }];
    });
    const name = this.textAt(opener - 1)!;
    let [start, path] = [opener - 1, name];
    while (this.textAt(start - 1) === '.') {
      const earlier = this.textAt(start - 2) === ')' ? this.callByOpener.get(this.openers[start - 2]!) : undefined;
      path = `${earlier?.path ?? this.textAt(start - 2)}.${path}`;
      start = earlier?.start ?? start - 2;
      if (earlier) break;
    }
    const call = { start, end: bounds.at(-1)!, name, path, args };
    this.calls.push(call);
    this.callByOpener.set(opener, call);
  }
}
