// TypeScript and SQL, which both become a function of the kernel's own JavaScript.
import type { Cell } from '../cell.ts';
import { compileSqlCell } from '../sql/compile.ts';
import { analyzeCell, compileCell, type CompiledCell } from '../typescript/compile.ts';
import { findEffects } from '../typescript/mutations.ts';
import { GLOBAL_OBJECT_NAMES, mayBeAddedGlobal } from './globals.ts';
import type { CellRun, Language, LanguageContext } from './language.ts';
import { sessionUsedBy } from './outline.ts';
import { GLOBALS, resources, type Outline } from './protocol.ts';
import { presentWithSource } from './table-source.ts';

/** Puts those of the names that Python's cells define into the run's scope. */
type BorrowFromPython = (run: CellRun, names: string[]) => Promise<void> | undefined;

export function typeScriptLanguage(context: LanguageContext, borrow: BorrowFromPython): Language {
  return {
    outline: (cell) => outlineCode(cell, context.api),
    async evaluate(run) {
      const compiled = compileCell(run.cell);
      await borrow(run, compiled.reads);
      await evaluate(context, run, compiled, findEffects(run.cell));
    },
  };
}

export function sqlLanguage(context: LanguageContext): Language {
  return {
    outline(cell) {
      const { reads, writes } = sessionUsedBy(cell);
      const named = cell.name ? [resources.name(cell.name)] : [];
      return { reads, writes: [...named, ...writes], onlyShows: true, freeNames: [] };
    },
    evaluate: (run) =>
      evaluate(context, run, compileSqlCell(run.cell, context.api.spark), { onlyShows: true, lastLine: 1 }),
  };
}

function outlineCode(cell: Cell, api: object): Outline {
  const session = sessionUsedBy(cell);
  try {
    const { defines, reads, assigns } = analyzeCell(cell);
    const { changed, onlyShows } = findEffects(cell);
    const globals = reads.some((name) => GLOBAL_OBJECT_NAMES.includes(name)) ? [GLOBALS] : [];
    return {
      reads: [...reads.map(resources.name), ...session.reads, ...globals],
      writes: [
        ...[...defines, ...assigns, ...changed].map(resources.name),
        ...session.writes,
        ...(onlyShows ? [] : globals),
      ],
      onlyShows,
      freeNames: reads.filter((name) => mayBeAddedGlobal(name) && !(name in api)),
    };
  } catch {
    // Running it shows the syntax error.
    return { reads: [], writes: [], onlyShows: true, freeNames: [] };
  }
}

async function evaluate(
  { session, stopper }: LanguageContext,
  run: CellRun,
  compiled: CompiledCell,
  { onlyShows, lastLine }: { onlyShows: boolean; lastLine: number },
): Promise<void> {
  const { cell, scope, stream } = run;
  const { poll } = stopper;
  if (run.isStopped) return;
  scope.watch(compiled, onlyShows);
  run.knownNames.visible = [...compiled.defines, ...run.knownNames.visible];
  poll();
  const { definitions, result, isResultPromise } = compiled.evaluate({
    visible: scope.visible,
    currentPoll: () => stopper.poll,
  });
  scope.define(definitions);
  const value = await Promise.resolve(result).finally(() => run.finishStatements());
  poll();
  run.resultSite = session.resultSite = { cell: cell.id, line: lastLine };
  if (!session.dryRun && stream.isNews(value))
    stream.add(presentWithSource(cell, value, { isPromise: isResultPromise() }));
}
