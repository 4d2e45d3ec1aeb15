import type { Output } from '../../api/outputs/output.ts';
import type { Question } from '../../api/outputs/questions.ts';
import type { ChoicesByKey } from '../../api/session/choices.ts';
import type { ErrorData } from '../../engine/core/common/errors.ts';
import type { DialSetting, DialReport } from '../../engine/sampling/dial-setting.ts';
import type { Pass } from '../../spark-export/planning/planner.ts';
import type { Cell } from '../cell.ts';
import type { Lookahead } from '../sampling/expectations.ts';
import type { NamedIds } from '../sampling/named-ids.ts';

/** Something that one cell can give to another: a name, a view, a setting, stored data, a variable or the objects in it. */
export type Resource = string;

export const resources = {
  name: (name: string): Resource => `name:${name}`,
  view: (name: string): Resource => `view:${name.toLowerCase()}`,
  /** Named as a view is, since a cell's text says as little about either. */
  function: (name: string): Resource => resources.view(name && `${name}()`),
  setting: (name: string): Resource => `setting:${name}`,
  file: (name: string): Resource => `file:${name}`,
  table: (name: string): Resource => `table:${name.toLowerCase()}`,
  collection: (name: string): Resource => `collection:${name}`,
  variable: (cell: string, name: string): Resource => `variable:${cell}:${name}`,
  /** `cell` put the objects in the variable, so running it makes them afresh. */
  contents: (cell: string, variable: Resource): Resource => `contents:${cell}:${variable}`,
};

/** Stands for every view, where the name is not known. No view has an empty name. */
export const ANY_VIEW = resources.view('');
/** The properties that cells have added to `globalThis`, which count as one variable. */
export const GLOBALS = resources.variable('', 'globalThis');

export function isName(resource: Resource): boolean {
  return resource.startsWith(resources.name(''));
}

export function isView(resource: Resource): boolean {
  return resource.startsWith(ANY_VIEW);
}

/** The cell that made the objects, if the resource is a variable's contents. */
export function makerOf(resource: Resource): string | undefined {
  return /^contents:([^:]+):/.exec(resource)?.[1];
}

export function namesAmong(all: Resource[], kind: 'name' | 'view'): string[] {
  const prefix = resources[kind]('');
  return [...new Set(all)].filter((resource) => resource.startsWith(prefix)).map((name) => name.slice(prefix.length));
}

export interface Access {
  reads: Resource[];
  writes: Resource[];
}

/** What a cell's text says of it. */
export interface Outline extends Access {
  /** Whether it only shows values, so that it changes no object unless one of them runs code. */
  onlyShows: boolean;
  /** The names that it uses and that neither JavaScript nor the API has. */
  freeNames: string[];
  /** For the Python functions that it defines, whose globals are looked up only when they are called. */
  links?: Link[];
}

/** What a cell that reads `resource` can get at through it. */
export interface Link {
  resource: Resource;
  reaches: Resource[];
  /** What such a cell might change, as far as is known before it runs. */
  exposes: Resource[];
  /** Whether merely showing it could run code. */
  isActive: boolean;
  /** For a name in Python with data that can be changed in place: the names that lead to any of it. */
  sharedWith?: Resource[];
}

/** How the command line was called, for Python. */
export interface Program {
  argv: string[];
  /** The absolute path of a `.py` file, whose text is the one cell. It is run as `python` would run it. */
  scriptPath?: string;
}

export interface KernelSettings {
  /** The number of stops that the kernel has yet to acknowledge. Absent where memory cannot be shared. */
  stopFlag: Int32Array | undefined;
  capsOutputs: boolean;
  program: Program | undefined;
}

export interface RunRequest {
  cell: Cell;
  run: number;
  /** The cells whose definitions this one sees, from the top. */
  above: string[];
  /** What the cells below define, to explain why such a name is undefined here. */
  definedBelow: Resource[];
  /** False when the user ran this one cell, which in Python then finds the namespace as it is, as in Jupyter. */
  isFromTheTop: boolean;
  seedSalt: string;
  choices: ChoicesByKey | undefined;
  /** Undefined when the notebook runs on the full data. */
  dial: DialSetting | undefined;
}

export type ForgetReason = 'deleted' | 'invalid';

/** Whether a stop ends every job, stream and timer, or only the current run. */
export type StopScope = 'everything' | 'run';

/** The version of one of Python's names that has no value. */
export const ABSENT = '';

/** What a run read and wrote. */
export interface Effects extends Access {
  /** For what the run wrote. */
  links: Link[];
  /** For Python's names and what else has the same version whenever it has the same value. Others go by the run. */
  versions?: [Resource, version: string][];
  /** Whether it found one of Python's names otherwise than the cells above left it. */
  isOutOfOrder?: boolean;
}

export interface RunResult extends Effects {
  status: 'done' | 'failed' | 'stopped';
  /** Those of `spark.db`. `reads` leaves out what the run had already written. */
  collections: Access;
  dial: DialReport;
}

/** What the main thread asks of a kernel that plans an export. */
export type PlanningRequest =
  { step: 'begin'; pass: Pass } | { step: 'end'; doneCells: string[] } | { step: 'translate' };

export interface QuestionRequest {
  handle: string;
  question: Question;
  request: unknown;
  /** Tags the question's jobs, so that they can be cancelled. No run of a cell has this number. */
  run: number;
}

export type Reply = { answer: unknown } | { error: ErrorData } | { isGone: true };

/** What the main thread asks of a kernel. */
export interface Kernel {
  start(settings: KernelSettings, enginePort: MessagePort): void;
  /** What each cell would read and write, as far as its text tells. Nothing is run, but Python's cells wait for Python. */
  outline(cells: Cell[]): Promise<Outline[]>;
  /** What the sample dial must know before the cells run. */
  readForDial(cells: Cell[]): NamedIds & { lookahead: Lookahead[] };
  /** Takes a step of an export to Spark. */
  plan(request: PlanningRequest): Promise<unknown>;
  run(request: RunRequest): Promise<RunResult>;
  /** Answers the editor about Python. It gives undefined while a Python cell runs. */
  assist(request: unknown): Promise<unknown>;
  /** Ends the current run and lowers the stop flag. It resolves once no code of that run is running. */
  stop(scope: StopScope): Promise<void>;
  /** What a deleted cell left in Python's namespace stays there, as in Jupyter. */
  forget(cells: string[], why: ForgetReason): void;
  answer(asking: QuestionRequest): Promise<Reply>;
  /** Ends the streams, and resolves when no action is running and all that the kernel has to show has been sent. */
  settle(): Promise<void>;
}

/** What a kernel tells the main thread, also after a run has ended: a timer may print, or a promise reject. */
export interface KernelListener {
  show(run: number, output: Output): void;
  /** Whether a timer is pending, or code runs that no cell waits for. */
  noteBackgroundWork(isActive: boolean): void;
  /** Removes what a run has printed and displayed so far. */
  clear(run: number): void;
  notePythonStarting(isStarting: boolean): void;
  /** Python has crashed, and what its cells defined is gone. */
  notePythonLost(cause: string): void;
}
