import type { Api } from '../../api/index.ts';
import type { Session } from '../../api/session/session.ts';
import type { Site } from '../../engine/core/common/site.ts';
import type { ThreadHost } from '../../engine/core/host/host.ts';
import type { Cell } from '../cell.ts';
import type { KnownNames } from './explain-error.ts';
import type { OutputStream } from './output-stream.ts';
import type { Effects, ForgetReason, KernelListener, KernelSettings, Outline, RunRequest } from './protocol.ts';
import type { OpenScope, Scopes } from './scopes.ts';
import type { Stopper } from './stopper.ts';

/** One run of a cell. */
export interface CellRun extends RunRequest {
  scope: OpenScope;
  stream: OutputStream;
  knownNames: KnownNames;
  /** The site to report if showing the cell's result fails. */
  resultSite?: Site;
  isStopped: boolean;
  /** What it did to Python's namespace, which its scope does not see. Even a stopped run waits for this. */
  effectsInPython?: Promise<Effects | undefined>;
  /** Call it when the cell's code has ended, however it did. */
  finishStatements(): Promise<void>;
}

/** What the kernel needs of the language of a cell. */
export interface Language {
  /** Estimates from the text what a cell reads and writes. It errs towards too much, and only a run is certain. */
  outline(cell: Cell): Outline | Promise<Outline>;
  /** Runs the cell and shows its result. An error carries its line, in its stack or in its details. */
  evaluate(run: CellRun): Promise<void>;
  /** For code that does not poll the kernel's `Stopper`. It resolves when that code has ended. */
  stop?(): Promise<void>;
  /** For what cells leave outside their scopes. */
  forget?(cells: string[], why: ForgetReason): void;
  /** Completions, signatures and the like, where the editor cannot work them out by itself. */
  assist?(request: unknown): Promise<unknown>;
}

/** What the kernel gives its languages. */
export interface LanguageContext {
  api: Api;
  session: Session;
  scopes: Scopes;
  stopper: Stopper;
  threads: ThreadHost<'python'>;
  settings: KernelSettings;
  listener: KernelListener;
  /** The run that began last. */
  latest(): CellRun | undefined;
}

export function combine(first: Effects, second: Effects | undefined): Effects {
  if (!second) return first;
  return {
    ...second,
    reads: [...first.reads, ...second.reads],
    writes: [...first.writes, ...second.writes],
    links: [...first.links, ...second.links],
  };
}
