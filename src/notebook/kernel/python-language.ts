import type { Output } from '../../api/outputs/output.ts';
import { CancelledError, KindlingError, toErrorData } from '../../engine/core/common/errors.ts';
import type { Cell } from '../cell.ts';
import { inPython } from '../python/bridge/spellings.ts';
import { translateMagics, type Translation } from '../python/magics.ts';
import { PythonCells } from '../python/python-cells.ts';
import { mayBeAddedGlobal } from './globals.ts';
import type { CellRun, Language, LanguageContext } from './language.ts';
import { sessionUsedBy } from './outline.ts';
import { present } from './present.ts';
import { ABSENT, GLOBALS, resources, type Effects, type ForgetReason, type Outline } from './protocol.ts';
import { linkOf, PythonNames, type NamespaceReport, type Uses } from './python-names.ts';
import { bindingFromPython, forPython, WHAT_IS_SHARED } from './shared-values.ts';

const UNKNOWN_NAME = /^name '([^']+)' is not defined/;
const NO_NAMES = { reads: [], writes: [], uses: [], free: [], writesAny: false };

type NamesInText = { reads: string[]; writes: string[]; uses: Uses[]; free: string[]; writesAny: boolean };
type Lent = [version: string, isShared: boolean, value: unknown];

/** Python's cells, as `_kindling/cells.py` runs them. */
export class PythonLanguage implements Language {
  private readonly python: PythonCells;
  private readonly names = new PythonNames();
  /** The variables of TypeScript and SQL that the latest run asked for, and whether it could have each. */
  private borrowed = new Map<string, boolean>();

  constructor(private readonly context: LanguageContext) {
    const { threads, api, session, settings, listener } = context;
    this.python = new PythonCells(
      threads,
      { api, session },
      {
        program: settings.program,
        sharesMemory: settings.stopFlag !== undefined,
        calls: this.cellCalls(),
        print: (stream, text) => context.latest()?.stream.write(stream === 'stdout' ? 'log' : 'warn', text),
        noteStarting: (isStarting) => listener.notePythonStarting(isStarting),
        ended: (cause) => {
          for (const cell of this.names.clear()) context.scopes.forget(cell);
          listener.notePythonLost(cause);
        },
      },
    );
  }

  async outline(cell: Cell): Promise<Outline> {
    const session = sessionUsedBy(cell);
    // Running it shows the syntax error, or why Python does not start.
    const { reads, writes, uses, free, writesAny } = await this.python
      .invokeIfItStarts<NamesInText>('_kindling.cells:outline', cell.id, this.translate(cell).code)
      .catch(() => NO_NAMES);
    return {
      reads: [...reads.map(resources.name), ...session.reads],
      writes: [...writes.map(resources.name), ...session.writes, ...(writesAny ? [GLOBALS] : [])],
      // It changes none of TypeScript's objects, since it gets only copies.
      onlyShows: true,
      freeNames: free,
      links: uses.map(linkOf),
    };
  }

  async evaluate(run: CellRun): Promise<void> {
    if (run.isStopped) throw new CancelledError();
    const { cell, above, scope, isFromTheTop } = run;
    run.stream.reword = inPython;
    const { code, passedOver } = this.translate(cell);
    if (passedOver.length > 0) run.stream.notify(describePassedOver(passedOver));
    const expected = this.names.leftBy(above, scope.declarers);
    const foreign = [...scope.declarers.keys()].filter((name) => !expected.has(name));
    const request = {
      cell: cell.id,
      run: run.run,
      source: cell.source,
      code,
      expected: [...expected],
      foreign,
      above,
      isFromTheTop,
      isFirst: !above.some((other) => this.names.hasRun(other)),
    };
    this.borrowed = new Map();
    const ran: Promise<void> = this.python.run(request, () => {
      run.effectsInPython = ran.catch(() => {}).then(() => this.finish(run));
    });
    try {
      await ran.finally(() => run.finishStatements());
    } catch (error) {
      throw this.withHint(error, run);
    } finally {
      await run.effectsInPython;
    }
  }

  stop(): Promise<void> {
    return this.python.stop();
  }

  forget(cells: string[], why: ForgetReason): void {
    this.names.forget(cells);
    if (why === 'invalid' && this.python.isStarted)
      this.python.invoke('_kindling.cells:discard', cells).catch(() => {});
  }

  assist(request: unknown): Promise<unknown> {
    const { source } = Object(request) as { source?: unknown };
    return this.python.assist({ ...Object(request), code: typeof source === 'string' && translateMagics(source).code });
  }

  /** Gives a TypeScript cell those of the names whose nearest definition is in Python. */
  async lend(run: CellRun, used: string[]): Promise<void> {
    const left = this.names.leftBy(run.above, run.scope.declarers);
    const names = used.filter((name) => (left.get(name) ?? ABSENT) !== ABSENT);
    if (names.length === 0) return;
    const lent = await this.python.invoke<Lent[]>('_kindling.cells:lend', names);
    const displaced: string[] = [];
    for (const [i, name] of names.entries()) {
      const [version, isShared, value] = lent[i];
      // Each language has its own `F`, `Window` and `spark`.
      if (!isShared && (name in this.context.api || !mayBeAddedGlobal(name))) continue;
      run.scope.visible.set(name, bindingFromPython(name, isShared, value));
      if (version !== left.get(name)) displaced.push(name);
    }
    if (displaced.length > 0) run.stream.notify(this.names.describeDisplaced(displaced, run));
    run.effectsInPython = Promise.resolve({ reads: [], writes: [], links: [], isOutOfOrder: displaced.length > 0 });
  }

  private translate({ source }: Cell): Translation {
    return this.context.settings.program?.scriptPath
      ? { code: source, passedOver: [], refused: [] }
      : translateMagics(source);
  }

  private async finish(run: CellRun): Promise<Effects | undefined> {
    const { scope, stream } = run;
    const report = this.python.isStarted
      ? await this.python.invoke<NamespaceReport | null>('_kindling.cells:finish').catch((error: unknown) => {
          stream.add({ kind: 'error', error: toErrorData(error) });
          return null;
        })
      : null;
    if (report && report.displaced.length > 0) stream.notify(this.names.describeDisplaced(report.displaced, run));
    const effects = this.names.record(run.cell.id, report);
    scope.watch({ defines: [], reads: [...this.borrowed.keys()], assigns: [] }, true);
    // Most notebooks make their settings in the cell with the imports, which is run again and again.
    const versions = [...scope.settings].map(([name, value]): [string, string] => [
      resources.setting(name),
      `=${value}`,
    ]);
    return { ...effects, versions: [...(effects.versions ?? []), ...versions] };
  }

  private withHint(error: unknown, { definedBelow }: CellRun): unknown {
    if (!(error instanceof KindlingError) || error.name !== 'NameError') return error;
    const [found, name] = UNKNOWN_NAME.exec(error.message) ?? [];
    if (!found) return error;
    if (this.borrowed.get(name) === false) {
      error.message = `${found}. A TypeScript cell defines it, but Python cannot use its value. ${WHAT_IS_SHARED}`;
    } else if (definedBelow.includes(resources.name(name))) {
      error.message = `${found}. Only a cell below defines it. Move that cell up.`;
    }
    return error;
  }

  /** What Python reaches as `cell`. */
  private cellCalls(): object {
    const { session, listener } = this.context;
    const latest = (): CellRun => this.context.latest()!;
    return {
      show: (output: Output) => latest().stream.add(output),
      notice: (text: string) => latest().stream.notify(text),
      /** `code` is an expression by which a cell below gets the value. */
      display: async (value: unknown, code: string | null) => {
        const { stream } = latest();
        if (session.dryRun) return;
        const output = await present(value);
        const isFrame = forPython(value)?.[0] === 'frame';
        stream.add(output.kind === 'table' && code && isFrame ? { ...output, source: { code, isFrame } } : output);
      },
      clear: (waits: boolean) => {
        const { run, stream } = latest();
        stream.clear(() => listener.clear(run), { waits });
      },
      borrow: (name: string) => {
        const shared = forPython(latest().scope.visible.get(name)!.value);
        this.borrowed.set(name, shared !== undefined);
        return shared;
      },
    };
  }
}

function describePassedOver(lines: Translation['passedOver']): string {
  const listed = lines.map(({ line, text }) => `line ${line} (${text})`).join(', ');
  return `Passed over ${listed}. Spark needs no set-up here, and a package is loaded when it is imported.`;
}
