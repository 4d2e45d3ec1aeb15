/** A place in the notebook. Lines count from 1 within the cell. */
export interface Site {
  cell: string;
  line: number;
}

/** The name of a cell's code in stack traces, in the kernel and on executors alike. */
function scriptName(cell: string): string {
  return `kindling-cell-${cell}.ts`;
}

const CELL_FRAME = /(?:kindling-cell-([\w-]+)\.ts|(blob:\S+?\/[\w-]+)):(\d+)/g;

/** The cell of each script that this thread has loaded from a blob. */
const cellByBlobUrl = new Map<string, string>();

type Evaluate = (expression: string, cell: string) => unknown;

declare const importScripts: ((url: string) => void) | undefined;

function evaluateNamed(expression: string, cell?: string): unknown {
  // Unlike `new Function`, an indirect `eval` adds no lines above the code.
  // oxlint-disable-next-line no-eval
  return (0, eval)(`'use strict';(${expression}\n)${cell === undefined ? '' : `\n//# sourceURL=${scriptName(cell)}`}`);
}

/** JavaScriptCore gives no line for code that came from `eval`, only for a script that has a URL. */
function evaluateFromBlob(expression: string, cell: string): unknown {
  const holder = globalThis as { $kindling_script?: unknown };
  const script = `'use strict';globalThis.$kindling_script = (${expression}\n)`;
  const url = URL.createObjectURL(new Blob([script], { type: 'text/javascript' }));
  cellByBlobUrl.set(url, cell);
  try {
    importScripts!(url);
    return holder.$kindling_script;
  } finally {
    delete holder.$kindling_script;
    URL.revokeObjectURL(url);
  }
}

function keepsLines(evaluate: Evaluate): boolean {
  try {
    return siteInStack((evaluate('new Error()', 'probe') as Error).stack)?.cell === 'probe';
  } catch {
    return false;
  }
}

let evaluator: Evaluate | undefined;

/** Evaluates a strict expression, so that `siteInStack` finds its lines and takes them for the cell's. */
export function evaluateInCell(expression: string, cell: string | undefined): unknown {
  if (cell === undefined) return evaluateNamed(expression);
  evaluator ??= [evaluateNamed, evaluateFromBlob].find(keepsLines) ?? evaluateNamed;
  return evaluator(expression, cell);
}

/** The innermost frame of a stack trace that lies in a cell. */
export function siteInStack(stack: string | undefined): Site | undefined {
  for (const [, named, blobUrl, line] of stack?.matchAll(CELL_FRAME) ?? []) {
    const cell = named ?? cellByBlobUrl.get(blobUrl);
    if (cell !== undefined) return { cell, line: Number(line) };
  }
  return undefined;
}

/** Adds an `await` that the error passed through to a stack trace with no cell in it. Only V8 does so by itself. */
export function addAwaitFrame(error: Error, { cell, line }: Site): void {
  const stack = String(error.stack ?? '');
  if (!siteInStack(stack)) Reflect.set(error, 'stack', `${stack}\n    at async ${scriptName(cell)}:${line}`);
}

/** The lines on another thread that are blocked in calls to this one, with the innermost last. */
const blockedSites = new Set<{ site: Site | undefined }>();

/** Does `work` for a line that runs on another thread, and so is in no stack trace here. */
export async function calledFrom<T>(site: Site | undefined, work: () => T): Promise<Awaited<T>> {
  const caller = { site };
  blockedSites.add(caller);
  try {
    return await work();
  } finally {
    blockedSites.delete(caller);
  }
}

/** The cell line that is calling into the API now. */
export function currentSite(): Site | undefined {
  return siteInStack(new Error().stack) ?? [...blockedSites].at(-1)?.site;
}

/** Whether a cell's own code called the function in which `error` was made. Built-in functions have no line, and do not count. */
export function isCalledByCell({ stack = '' }: Error): boolean {
  const frames = stack.split('\n').filter((line) => /:\d/.test(line));
  return siteInStack(frames[1]) !== undefined;
}
