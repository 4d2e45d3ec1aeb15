import type { Call, Span, Statement } from '../python/statement.ts';
import { nameOfList } from '../../engine/core/host/file-names.ts';
import { MAX_NAME_CHARACTERS, type Expectations, type Lookahead } from './expectations.ts';
import { isFormatted, textOfString } from './python-ids.ts';

const NAME_KEYWORDS = [undefined, 'path', 'paths', 'name', 'tableName'];

/** What Python cells seem about to read. */
export class PythonReader {
  constructor(private readonly known: Expectations) {}

  read(statements: Statement[]): Lookahead {
    const found: Lookahead = { reads: [], mayRedraw: false };
    const looseNames: string[] = [];
    for (let i = 0; i < statements.length; i++) {
      const statement = statements[i];
      if (statement.textAt(0) !== 'def') {
        this.readStatement(statement, found, looseNames);
        continue;
      }
      const start = i + 1;
      while (statements[i + 1]?.indent > statement.indent) i++;
      this.known.functions.set(statement.textAt(1) ?? '', this.read(statements.slice(start, i + 1)));
    }
    for (const name of looseNames) this.known.noteRead({ kind: 'file', name }, found);
    return found;
  }

  private readStatement(statement: Statement, found: Lookahead, looseNames: string[]): void {
    const { known } = this;
    const { tokens, calls, assigned } = statement;
    const value = assigned && this.textOf(statement, { start: 2, end: tokens.length - 1 });
    if (value) known.noteText(value, found, looseNames);
    for (const [start, token] of tokens.entries()) {
      if (token.kind === 'name') known.noteUse(token.text, found);
      // What Python opens by itself is not sampled.
      if (token.kind !== 'string' || value || isOpenedByPython(statement.bracketsAround(start)?.call)) continue;
      known.noteText(this.textOf(statement, { start, end: start }) ?? textOfString(token), found, looseNames);
    }
    for (const call of calls) {
      const given = call.args.find(({ keyword }) => NAME_KEYWORDS.includes(keyword));
      if (given && call.path !== call.name && !isOpenedByPython(call))
        known.noteCall(call.path, call.name, this.nameOf(statement, given), found);
    }
    if (assigned) known.constants.set(assigned, value);
  }

  /** A reader's first argument, which may list several files. */
  private nameOf(statement: Statement, { start, end }: Span): string | undefined {
    if (statement.textAt(start) !== '[') return this.textOf(statement, { start, end });
    const names = this.textsBetween(statement, ',', { start: start + 1, end: end - 1 });
    return names && names.length > 0 ? nameOfList(names) : undefined;
  }

  /** Text that is built from literals, such as `f"{folder}/ratings.csv"` or `os.path.join(folder, name)`. */
  private textOf(statement: Statement, span: Span): string | undefined {
    const joined = statement.bracketsAround(span.end)?.call;
    const isJoined = joined?.start === span.start && joined.end === span.end && joined.path.endsWith('path.join');
    const text = isJoined
      ? this.textsBetween(statement, ',', { start: joined.args[0]?.start ?? span.end, end: span.end - 1 })
          ?.join('/')
          .replace(/(?<!:)\/\/+/g, '/')
      : this.textsBetween(statement, '+', span)?.join('');
    return text !== undefined && text.length <= MAX_NAME_CHARACTERS ? text : undefined;
  }

  private textsBetween({ tokens }: Statement, separator: string, { start, end }: Span): string[] | undefined {
    const { constants } = this.known;
    const texts: string[] = [];
    for (const token of tokens.slice(start, end + 1)) {
      if (token.text === separator) continue;
      const written = token.kind === 'string' ? textOfString(token) : undefined;
      const parts = written !== undefined && isFormatted(token) ? written.split(/\{([^{}]*)\}/) : [written];
      const filled =
        token.kind === 'name'
          ? [constants.get(token.text)]
          : parts.map((part, i) => (i % 2 ? constants.get(part!) : part));
      if (filled.includes(undefined)) return undefined;
      texts.push(filled.join(''));
    }
    return texts;
  }
}

function isOpenedByPython(call: Call | undefined): boolean {
  return call !== undefined && /^(?:open|print)$|^(?:json|pickle|np|numpy|pd|pandas)\./.test(call.path);
}
