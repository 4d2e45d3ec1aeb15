import { evaluateInCell } from '../../engine/core/common/site.ts';
import type { Binding } from './bindings.ts';
import { CellRuntime } from './cell-runtime.ts';
import { instrument, withOriginalNames } from './instrument.ts';
import { outerReferences, parseCell, type CellSource, type ParsedCell } from './parse.ts';

export interface CellNames {
  /** The names that the cell declares at its top level. */
  defines: string[];
  /** Every name that the cell uses without declaring it: from the cells above, the API or JavaScript itself. */
  reads: string[];
  /** Those of `reads` that it assigns to. */
  assigns: string[];
}

export interface CellContext {
  /** The nearest definition of each name above the cell. */
  visible: ReadonlyMap<string, Binding>;
  /** Returns the current run's stop poll, which throws if that run was stopped. Loops call it on every iteration. */
  currentPoll: () => () => void;
}

export interface CellEvaluation {
  /** Available before the cell finishes, so that its definitions are kept if it throws or is stopped. */
  definitions: Map<string, Binding>;
  /** The value of its last statement, if that is an expression. */
  result: Promise<unknown>;
  /** Whether that expression gave a promise, which `result` has followed. */
  isResultPromise: () => boolean;
}

export interface CompiledCell extends CellNames {
  evaluate(context: CellContext): CellEvaluation;
}

type CellFunction = (runtime: CellRuntime, ...above: Binding[]) => Promise<unknown>;

function namesIn(cell: ParsedCell): CellNames {
  const { program } = cell.tree;
  const free = outerReferences(cell, program);
  const distinctNames = (references: typeof free): string[] => [
    ...new Set(references.map(({ identifier }) => identifier.name)),
  ];
  return {
    defines: cell.scopes.acquire(program, true)!.variables.map(({ name }) => name),
    reads: distinctNames(free),
    assigns: distinctNames(free.filter((reference) => reference.isWrite())),
  };
}

function restoreNames(thrown: unknown): never {
  if (thrown instanceof TypeError) {
    thrown.stack &&= withOriginalNames(thrown.stack);
    thrown.message = withOriginalNames(thrown.message);
  }
  throw thrown;
}

/** A cell's names, without evaluating anything. A syntax error is thrown with its line and column. */
export function analyzeCell(source: CellSource): CellNames {
  return namesIn(parseCell(source));
}

/** Prepares a cell to be evaluated, any number of times. A syntax error is thrown with its line and column. */
export function compileCell(source: CellSource): CompiledCell {
  const cell = parseCell(source);
  const names = namesIn(cell);
  const evaluate = ({ visible, currentPoll }: CellContext): CellEvaluation => {
    const above = names.reads.filter((name) => visible.has(name));
    const { code, templates } = instrument(cell, names.defines, new Set(above));
    const runtime = new CellRuntime(cell.id, templates, currentPoll);
    const run = evaluateInCell(code, cell.id) as CellFunction;
    const result = run(runtime, ...above.map((name) => visible.get(name)!)).catch(restoreNames);
    return { definitions: runtime.definitions, result, isResultPromise: () => runtime.isResultPromise };
  };
  return { ...names, evaluate };
}
