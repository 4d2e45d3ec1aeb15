import { parseKey, type ChoicesByKey } from '../../api/session/choices.ts';
import type { Site } from '../../engine/core/common/site.ts';
import type { PythonApplication } from '../../spark-export/application.ts';
import type { Choice } from '../../spark-export/python/application.ts';
import type { Refusal } from '../../spark-export/translation.ts';
import type { Cell } from '../cell.ts';
import { translateMagics } from '../python/magics.ts';

type CellStarts = PythonApplication['cellStarts'];

const FUTURE_IMPORT = /^from __future__ import [\w, ]+$/gm;
const TYPESCRIPT_CELL =
  'A job is in one language, and this TypeScript cell is in a Python notebook. Write it in Python, or move it to another notebook.';

const SQL_COMMENT = /--.*|\/\*[^]*?\*\//g;
const SQL_STATEMENT = new RegExp(
  String.raw`(?:${SQL_COMMENT.source}|\b[rR](?:'[^']*'|"[^"]*")|'(?:\\[^]|[^\\'])*'|"(?:\\[^]|[^\\"])*"|\x60[^\x60]*\x60|[^;])+`,
  'g',
);

/** `spark.sql` takes one statement, and a cell may have several, of which the last gives the result. */
function sqlCalls({ source, name }: Cell): string {
  const calls = (source.match(SQL_STATEMENT) ?? [])
    .filter((statement) => statement.replace(SQL_COMMENT, '').trim())
    .map((statement) => `spark.sql("""${statement.replace(/\\|"(?="|$)/g, '\\$&')}""")`);
  if (name && calls.length > 0) calls.push(`${name} = ${calls.pop()}\n${name}.createOrReplaceTempView("${name}")`);
  return calls.join('; ');
}

/** The cells as one program, in which each keeps its lines. */
export function programOf(cells: readonly Cell[]): { source: string; cellStarts: CellStarts; refusals: Refusal[] } {
  const refusals: Refusal[] = [];
  const sources = cells.map((cell) => {
    if (cell.kind === 'sql') return sqlCalls(cell);
    if (cell.kind === 'python') {
      const { code, refused } = translateMagics(cell.source, 'plain');
      refusals.push(...refused.map(({ line, message }) => ({ site: { cell: cell.id, line }, message })));
      return code;
    }
    if (cell.source.trim()) refusals.push({ site: { cell: cell.id, line: 1 }, message: TYPESCRIPT_CELL });
    return '';
  });
  if (cells.length === 1) return { source: `${sources[0]}\n`, cellStarts: [{ cell: cells[0].id, line: 1 }], refusals };
  // Any cell may start with these, but only the top of a file.
  const lines = [...new Set(sources.flatMap((source) => source.match(FUTURE_IMPORT) ?? []))];
  const cellStarts = sources.map((source, i) => {
    lines.push(...(lines.length > 0 ? [''] : []), `# Cell ${i + 1}`);
    const line = lines.length + 1;
    for (const text of source.replace(FUTURE_IMPORT, '# $&').split('\n')) lines.push(text);
    return { cell: cells[i].id, line };
  });
  return { source: `${lines.join('\n')}\n`, cellStarts, refusals };
}

/** The place in the notebook of a line of the program. */
export function siteOfLine(cellStarts: CellStarts, line: number): Site {
  const start = cellStarts.findLast((each) => each.line <= line) ?? cellStarts[0];
  return { cell: start.cell, line: Math.max(1, line - start.line + 1) };
}

export function choicesOf(cellStarts: CellStarts, choices: ReadonlyMap<string, ChoicesByKey> | undefined): Choice[] {
  return cellStarts.flatMap(({ cell, line }) =>
    Array.from(choices?.get(cell) ?? [], ([key, value]) => ({ cellStart: line, ...parseKey(key), value })),
  );
}
