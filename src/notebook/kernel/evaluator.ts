import { createApi, type Api } from '../../api/index.ts';
import type { Output } from '../../api/outputs/output.ts';
import { Choices } from '../../api/session/choices.ts';
import { Session } from '../../api/session/session.ts';
import { Settings } from '../../api/session/settings.ts';
import type { EngineClient } from '../../engine/core/cluster/engine-client.ts';
import { CancelledError, type ErrorData } from '../../engine/core/common/errors.ts';
import { currentSite, type Site } from '../../engine/core/common/site.ts';
import type { JobOrigin } from '../../engine/core/events/events.ts';
import type { ThreadHost } from '../../engine/core/host/host.ts';
import type { Cell } from '../cell.ts';
import { OutputBudget } from '../output-budget.ts';
import { PythonCells } from '../python/python-cells.ts';
import { compileSqlCell } from '../sql/compile.ts';
import { provideBindings } from '../typescript/bindings.ts';
import { compileCell } from '../typescript/compile.ts';
import { findEffects } from '../typescript/mutations.ts';
import { BackgroundWork } from './background-work.ts';
import { cellConsole } from './console.ts';
import { explainThrown, type KnownNames } from './explain-error.ts';
import { OutputStream } from './output-stream.ts';
import { resources } from './protocol.ts';
import { present } from './present.ts';
import type {
  PlanningRequest,
  KernelListener,
  KernelSettings,
  Resource,
  RunRequest,
  RunResult,
  StopScope,
} from './protocol.ts';
import { Responders } from './responders.ts';
import { Scopes, type OpenScope } from './scopes.ts';
import { Stopper } from './stopper.ts';
import { presentWithSource } from './table-source.ts';
import { Timers } from './timers.ts';

export type UncaughtKind = 'rejection' | 'exception';

const UNCAUGHT_HINTS: Record<UncaughtKind, string> = {
  rejection: 'Nothing waited for the promise that failed. Is an `await` missing?',
  exception: 'It was thrown in a callback, where nothing caught it.',
};

interface Run {
  cell: string;
  source: Cell;
  run: number;
  stream: OutputStream;
  knownNames: KnownNames;
  /** The site to report if showing the cell's result fails. */
  resultSite?: Site;
  collections: Record<'reads' | 'writes', Set<Resource>>;
  isStopped: boolean;
  abandon?: () => void;
}

/** Evaluates cells, one at a time, and sends what they show. */
export class Evaluator {
  readonly responders: Responders;
  private readonly session: Session;
  readonly api: Api;
  private readonly scopes: Scopes;
  private readonly stopper: Stopper;
  private readonly python: PythonCells;
  private readonly timers = new Timers(() => this.latest?.cell);
  private readonly background: BackgroundWork;
  private readonly runByCell = new Map<string, Run>();
  /** The run that began last. A callback cannot be traced to its cell, so what it prints goes under this run. */
  private latest: Run | undefined;

  constructor(
    private readonly engine: EngineClient,
    threads: ThreadHost<'python'>,
    private readonly settings: KernelSettings,
    private readonly listener: KernelListener,
  ) {
    this.stopper = new Stopper(settings.stopFlag);
    this.background = new BackgroundWork(this.stopper, this.timers, (isActive) =>
      listener.noteBackgroundWork(isActive),
    );
    const display = (value: unknown): void => this.display(value);
    const print: OutputStream['print'] = (level, makeText) => this.latest?.stream.print(level, makeText);
    Object.assign(console, cellConsole({ print, display }));
    this.session = new Session(engine, {
      display,
      print: (text) => print('log', () => text),
      notify: (text, origin) => this.streamOf(origin)?.notify(text),
      mark: (mark, origin) => this.streamOf(origin)?.mark(mark),
      noteCollection: (name, use) => {
        if (!this.latest) return;
        const { reads, writes } = this.latest.collections;
        const resource = resources.collection(name);
        if (use !== 'replaced' && !writes.has(resource)) reads.add(resource);
        if (use !== 'read') writes.add(resource);
      },
      checkStopped: ({ run }) => {
        this.stopper.poll();
        if (this.latest?.isStopped && this.latest.run === run) throw new CancelledError();
      },
    });
    this.responders = new Responders(this.session, settings.capsOutputs);
    this.api = createApi(this.session);
    this.python = new PythonCells(
      threads,
      { api: this.api, session: this.session },
      {
        program: settings.program,
        noteStarting: (isStarting) => listener.notePythonStarting(isStarting),
        print: (stream, text) => this.latest?.stream.write(stream === 'stdout' ? 'log' : 'warn', text),
        ended: () => {},
        calls: {
          show: (output: Output) => this.latest?.stream.add(output),
          notice: (text: string) => this.latest?.stream.notify(text),
          display: async (value: unknown) => this.latest?.stream.add(await present(value)),
        },
      },
    );
    this.scopes = new Scopes(provideBindings(this.api));
  }

  async run(request: RunRequest): Promise<RunResult> {
    const { id } = request.cell;
    this.timers.clearIntervalsOf([id]);
    this.session.streams.abort([id]);
    this.responders.forget(id);
    const scope = this.scopes.open(id, request.above);
    const run = this.begin(request, scope);
    const abandoned = new Promise<'stopped'>((resolve) => (run.abandon = () => resolve('stopped')));
    const status = await Promise.race([this.evaluate(request, scope, run), abandoned]);
    run.abandon = undefined;
    const collections = { reads: [...run.collections.reads], writes: [...run.collections.writes] };
    const access = scope.close();
    this.background.watch();
    return {
      status,
      collections,
      ...access,
      dial: await this.session.dial.endRun({ isStopped: status === 'stopped' }),
    };
  }

  async plan(request: PlanningRequest): Promise<unknown> {
    const { answerPlanning } = await import('./planning.ts');
    return answerPlanning(request, this.session, this.scopes);
  }

  assist(request: unknown): Promise<unknown> {
    return this.python.assist(request);
  }

  async stop(scope: StopScope): Promise<void> {
    this.stopper.acknowledge();
    const stopped = this.python.stop();
    const only = scope === 'run' ? this.latest : undefined;
    if (only) this.timers.clearIntervalsOf([only.cell]);
    else this.timers.clearAll();
    this.background.watch();
    this.session.streams.abort(only && [only.cell]);
    // A job may have been on its way to the driver while the main thread cancelled the others.
    Promise.resolve(this.engine.driver.cancel(only?.run)).catch(() => {});
    if (!this.latest?.abandon) return stopped;
    this.latest.isStopped = true;
    this.latest.stream.abandon();
    this.latest.abandon();
    return stopped;
  }

  forget(cells: string[]): void {
    this.timers.clearIntervalsOf(cells);
    this.session.streams.abort(cells);
    for (const cell of cells) {
      this.scopes.forget(cell);
      this.responders.forget(cell);
      this.runByCell.delete(cell);
    }
  }

  async settle(): Promise<void> {
    await this.session.streams.finish(({ origin }) =>
      this.session.notify(
        'The notebook has ended, so its stream is stopped. To keep it going, await query.awaitTermination().',
        origin,
      ),
    );
    do await nextTask();
    while (this.session.actionsRunning > 0);
    await this.latest?.stream.drained();
  }

  /** Shows an uncaught error under the cell that it came from. Nothing is stopped. */
  reportUncaught(thrown: unknown, kind: UncaughtKind): void {
    if (!this.latest) return;
    const error = explainThrown(thrown, this.latest.knownNames);
    if (isStop(error)) return;
    const { stream } = this.runByCell.get(error.details.site?.cell ?? '') ?? this.latest;
    stream.add({ kind: 'error', error: { ...error, message: `${error.message}\n${UNCAUGHT_HINTS[kind]}` } });
  }

  private display(value: unknown): void {
    if (this.session.dryRun || !this.latest) return;
    const { source, stream } = this.latest;
    const site = typeof value === 'object' ? currentSite() : undefined;
    const isFromCell = site?.cell === source.id && source.kind !== 'sql';
    stream.add(isFromCell ? presentWithSource(source, value, { line: site.line }) : present(value));
  }

  private begin({ cell, run: number, definedBelow, seedSalt, choices, dial }: RunRequest, scope: OpenScope): Run {
    const budget = this.settings.capsOutputs ? new OutputBudget() : undefined;
    const post = (output: Output): void => {
      if (output.kind !== 'error') return this.listener.show(number, this.responders.keep(cell.id, number, output));
      const { error } = output;
      const details = { ...error.details, site: error.details.site ?? run.resultSite };
      if (isStop(error)) run.isStopped = true;
      else this.listener.show(number, { kind: 'error', error: { ...error, details } });
    };
    const run: Run = {
      cell: cell.id,
      source: cell,
      run: number,
      stream: new OutputStream(post, budget),
      knownNames: { visible: [...scope.visible.keys()], definedBelow },
      collections: { reads: new Set(), writes: new Set() },
      isStopped: false,
    };
    this.latest = run;
    this.runByCell.set(cell.id, run);
    this.session.views = scope.views;
    this.session.functions = scope.functions;
    this.session.statements.beginRun();
    this.session.settings = new Settings(scope.settings);
    this.session.choices = new Choices(choices);
    this.session.enterCell({ cell: cell.id, run: number }, seedSalt);
    this.session.dial.beginRun(dial);
    return run;
  }

  private async evaluate({ cell }: RunRequest, scope: OpenScope, run: Run): Promise<RunResult['status']> {
    const { stream } = run;
    const { poll } = this.stopper;
    let hasThrown = false;
    try {
      if (cell.kind === 'python') {
        await this.python.run(cell.id, cell.source).finally(() => this.finishStatements(run));
        await stream.drained();
        return 'done';
      }
      const compiled = cell.kind === 'sql' ? compileSqlCell(cell, this.api.spark) : compileCell(cell);
      const { onlyShows, lastLine } = cell.kind === 'sql' ? { onlyShows: true, lastLine: 1 } : findEffects(cell);
      scope.watch(compiled, onlyShows);
      run.knownNames.visible = [...compiled.defines, ...run.knownNames.visible];
      poll();
      const { definitions, result, isResultPromise } = compiled.evaluate({
        visible: scope.visible,
        currentPoll: () => this.stopper.poll,
      });
      scope.define(definitions);
      const value = await Promise.resolve(result).finally(() => this.finishStatements(run));
      poll();
      run.resultSite = this.session.resultSite = { cell: cell.id, line: lastLine };
      if (!this.session.dryRun && stream.isNews(value)) {
        stream.add(presentWithSource(cell, value, { isPromise: isResultPromise() }));
      }
    } catch (thrown) {
      hasThrown = true;
      if (!run.isStopped) stream.add({ kind: 'error', error: explainThrown(thrown, run.knownNames) });
    }
    await stream.drained();
    // After one more task, unhandled rejections have been reported, and a pending stop has abandoned the run.
    await nextTask();
    if (!hasThrown && !stream.hasFailed) return 'done';
    return run.isStopped ? 'stopped' : 'failed';
  }

  /** Even a cell that failed has not ended while a statement of its own may still change a table. */
  private async finishStatements(run: Run): Promise<void> {
    if (this.latest === run) await this.session.statements.endRun();
  }

  private streamOf({ cell, run }: JobOrigin): OutputStream | undefined {
    const found = this.runByCell.get(cell ?? '');
    return found?.run === run ? found?.stream : undefined;
  }
}

function isStop(error: ErrorData): boolean {
  return error.name === 'CancelledError';
}

function nextTask(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve));
}
