// Finds the expression behind a displayed table, so that the page can write a cell that charts it.
import type * as ESTree from 'estree';
import type { Output, TableSource } from '../../api/outputs/output.ts';
import type { Cell } from '../cell.ts';
import { identifierOf, outerReferences, parseCell, type ParsedCell } from '../typescript/parse.ts';
import { contains, endOf, startOf } from '../typescript/syntax-tree.ts';
import { present } from './present.ts';

interface Origin {
  /** The line of the call to `display`. Absent for the cell's result. */
  line?: number;
  /** Whether the expression gave a promise of the table. */
  isPromise?: boolean;
}

/** Expressions that a method call can follow without brackets. */
const PRIMARY = new Set(['Identifier', 'MemberExpression', 'CallExpression', 'ArrayExpression']);

/** A loop may display thousands of tables. */
const parsedCells = new WeakMap<Cell, ParsedCell>();

/** The argument of the only `display` on a line, if that call is a statement at the top level. */
function displayedAt(cell: ParsedCell, line: number): ESTree.Node | undefined {
  const { tree } = cell;
  const calls = outerReferences(cell, tree.program)
    .map(identifierOf)
    .filter(({ name, loc }) => name === 'display' && loc!.start.line === line);
  if (calls.length !== 1) return undefined;
  const [call, statement, program] = tree.ancestorsOf(calls[0]);
  const isPlain = call.type === 'CallExpression' && call.arguments.length === 1 && program === tree.program;
  if (!isPlain || statement.type !== 'ExpressionStatement') return undefined;
  return call.arguments[0].type === 'SpreadElement' ? undefined : call.arguments[0];
}

function lastExpression({ tree }: ParsedCell): ESTree.Node | undefined {
  const last = tree.program.body.findLast(({ type }) => type !== 'EmptyStatement');
  return last?.type === 'ExpressionStatement' ? last.expression : undefined;
}

/** Whether the cell goes on to assign to a variable that the expression uses, or to use one that holds the very array. */
function mayChangeLater({ scopes }: ParsedCell, expression: ESTree.Node, isArray: boolean): boolean {
  const isKeptArray = isArray && (expression.type === 'Identifier' || expression.type === 'MemberExpression');
  const references = scopes.scopes.flatMap((scope) => scope.references);
  const used = references.filter((reference) => contains(expression, identifierOf(reference)));
  return references.some(
    (later) =>
      (later.isWrite() || isKeptArray) &&
      startOf(identifierOf(later)) >= endOf(expression) &&
      used.some(({ identifier, resolved }) => identifier.name === later.identifier.name && resolved === later.resolved),
  );
}

function codeOf(cell: Cell, value: object, { line, isPromise }: Origin): string | undefined {
  if (cell.kind === 'sql') return cell.name || `spark.sql(\`${cell.source.trim().replace(/[\\`]|\$\{/g, '\\$&')}\`)`;
  if (!parsedCells.has(cell)) parsedCells.set(cell, parseCell(cell));
  const parsed = parsedCells.get(cell)!;
  const expression = line === undefined ? lastExpression(parsed) : displayedAt(parsed, line);
  if (!expression || mayChangeLater(parsed, expression, Array.isArray(value))) return undefined;
  const text = parsed.tree.textOf(expression);
  const operand = PRIMARY.has(expression.type) ? text : `(${text})`;
  return isPromise ? `(await ${operand})` : operand;
}

function tableSource(cell: Cell, value: object, origin: Origin): TableSource | undefined {
  const code = codeOf(cell, value, origin);
  if (code === undefined) return undefined;
  if (Array.isArray(value)) return { code, isFrame: false };
  if ('groupBy' in value) return { code, isFrame: true };
  return 'toArray' in value ? { code: `(await ${code}.toArray())`, isFrame: false } : undefined;
}

/** How a cell's value is shown. A table also says how a cell below can get its rows, where that can be told. */
export function presentWithSource(cell: Cell, value: unknown, origin: Origin): Output | Promise<Output> {
  if (value instanceof Promise) {
    return value.then((settled) => presentWithSource(cell, settled, { ...origin, isPromise: true }));
  }
  const withSource = (output: Output): Output =>
    output.kind === 'table' ? { ...output, source: tableSource(cell, value as object, origin) } : output;
  const output = present(value);
  return output instanceof Promise ? output.then(withSource) : withSource(output);
}
