// Python has no empty block and no empty operand, so what replaces a solution depends on the code around it.

const REMARK = '# Your code here';
const STRING_OR_COMMENT = /#.*|("""|''')(?:\\[^]|[^\\])*?(?:\1|(?![^]))|(["'])(?:\\[^]|[^\\\n])*?(?:\2|$)/gm;
const AWAITS_OPERAND = /(?:[-+*/%&|^~<>=:@]|\b(?:and|else|if|in|is|not|or))$/;
const FOLLOWS_OPERAND = /^(?:[-+/%&|^<>=!,.:]|(?:and|else|for|if|in|is|or)\b)/;
const LATER_CLAUSE = /^\s*(?:elif|else|except|finally)\b/;

/** The lines that have code, in which each string is `""`. */
function codeLines(source: string): string[] {
  return source
    .replace(STRING_OR_COMMENT, (found) => (found.startsWith('#') ? '' : '""'))
    .split(/\r\n?|\n/)
    .map((line) => line.trimEnd())
    .filter(Boolean);
}

function openBrackets(lines: string[]): number {
  const count = (brackets: RegExp): number => lines.join('').match(brackets)?.length ?? 0;
  return count(/[([{]/g) - count(/[)\]}]/g);
}

function indentOf(line: string): string {
  return /^\s*/.exec(line)![0];
}

/** The line that stands in for `solution`, or undefined if the code around it would not parse with any. */
export function pythonStub(before: string, solution: string, after: string, markerIndent: string): string | undefined {
  const [above, removed, [next = '']] = [before, solution, after].map(codeLines);
  const previous = above.at(-1) ?? '';
  const indent = removed.length > 0 ? indentOf(removed[0]) : markerIndent;
  if (openBrackets(removed) !== 0) return undefined;
  if (openBrackets(above) > 0) {
    const isOperand = AWAITS_OPERAND.test(previous) || (/[,([{]$/.test(previous) && FOLLOWS_OPERAND.test(next.trim()));
    const comma = removed.at(-1)?.endsWith(',') ? ',' : '';
    return indent + (isOperand ? `...${comma}  ${REMARK}` : REMARK);
  }
  const [isContinued, opensNext] = [LATER_CLAUSE.test(removed[0] ?? ''), LATER_CLAUSE.test(next)];
  const depth = indentOf(next).length - indent.length;
  if (depth > 0 || (depth === 0 && opensNext && !isContinued)) return undefined;
  if (/^\s*(?:except|finally)\b/.test(removed[0] ?? '') && !(depth === 0 && opensNext)) return undefined;
  if (previous.trim().startsWith('@')) return undefined;
  return indent + (previous.endsWith(':') ? `pass  ${REMARK}` : REMARK);
}
