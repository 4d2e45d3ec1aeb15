// The vertices and edges that users' functions are given: plain objects with only the columns that the function reads.
import { KindlingError, suggest } from '../../core/common/errors.ts';
import type { TaskContext } from '../../core/executor/task.ts';
import { columnReader } from '../../data/columns/read.ts';
import type { Batch, Field } from '../../data/columns/types.ts';
import { columnAt, type NamedColumn } from '../graph.ts';
import { findReads, type Reads } from './source-analysis.ts';

export type RowReader = (row: number) => unknown;

/** Names of columns, or all of them. */
export type Names = readonly string[] | 'all';

type End = 'src' | 'dst';

interface EdgeReads extends Record<End | 'attr', Names> {
  /** The other members of the edge that are used, such as `sendToDst`. */
  members: readonly string[];
}

const ID_MEMBERS = ['srcId', 'dstId'];

function namesIn(reads: Reads | undefined): Names {
  if (reads === 'all') return reads;
  const names = [...(reads?.keys() ?? [])];
  return names.includes('hasOwnProperty') ? 'all' : names;
}

export async function findColumnReads(source: string): Promise<Names> {
  return namesIn(await findReads(source));
}

/** `methods` are the edge's members besides its ends and attributes. `call` names the function in error messages. */
export async function findEdgeReads(call: string, source: string, methods: readonly string[] = []): Promise<EdgeReads> {
  const reads = await findReads(source);
  const extras = [...ID_MEMBERS, ...methods];
  if (reads === 'all') return { src: reads, dst: reads, attr: reads, members: extras };
  const known = ['src', 'dst', 'attr', ...extras];
  const unknown = [...reads.keys()].find((member) => !known.includes(member));
  if (unknown !== undefined) {
    throw new KindlingError(
      `${call} reads "${unknown}" of an edge, which has no such field. ${suggest(unknown, known)} ` +
        `An edge's own columns are under attr, as in e.attr.${unknown}.`,
    );
  }
  function namesAt(end: End): Names {
    const names = namesIn((reads as Map<string, Reads>).get(end));
    return names !== 'all' && members.includes(`${end}Id`) ? [...new Set([...names, 'id'])] : names;
  }
  const members = extras.filter((member) => reads.has(member));
  return { src: namesAt('src'), dst: namesAt('dst'), attr: namesIn(reads.get('attr')), members };
}

export function throwUnknownColumn(
  call: string,
  kind: 'vertex' | 'edge',
  name: string,
  names: readonly string[],
): never {
  throw new KindlingError(`${call} reads the ${kind} column "${name}", but there is none. ${suggest(name, names)}`);
}

/** The columns with these names, all of which must exist. */
export function columnsNamed<T extends Field>(
  call: string,
  kind: 'vertex' | 'edge',
  names: Names,
  columns: readonly T[],
): T[] {
  if (names === 'all') return [...columns];
  const known = columns.map((column) => column.name);
  return names.map((name) => columns[known.indexOf(name)] ?? throwUnknownColumn(call, kind, name, known));
}

export function readerOf(task: TaskContext, named: NamedColumn<Batch>): RowReader {
  return columnReader(task.heap, columnAt(named), named.type, task);
}

export function readersOf(task: TaskContext, columns: readonly NamedColumn<Batch>[]): Map<string, RowReader> {
  return new Map(columns.map((column) => [column.name, readerOf(task, column)]));
}

/** The source of an object literal. Only a computed key can make `__proto__` an ordinary field. */
export function objectCode(fields: readonly (readonly [name: string, code: string])[]): string {
  const keyCode = (name: string): string => (name === '__proto__' ? '["__proto__"]' : JSON.stringify(name));
  return `{ ${fields.map(([name, code]) => `${keyCode(name)}: ${code}`).join(', ')} }`;
}

let compilations = 0;

/**
 * Evaluates `body` with the keys of `scope` as constants. The JIT shares optimised code between identical sources, and
 * stops inlining once that code has seen several user functions, so each source is made unique.
 */
export function compile<T>(scope: Record<string, unknown>, body: string): T {
  const text = `'use strict'; // ${++compilations}\nconst { ${Object.keys(scope).join(', ')} } = scope;\n${body}`;
  // oxlint-disable-next-line no-implied-eval
  return (new Function('scope', text) as (scope: unknown) => T)(scope);
}

/** Returns a function from a row to a new object of these columns. */
export function rowMaker(task: TaskContext, columns: readonly NamedColumn<Batch>[]): RowReader {
  const scope = Object.fromEntries(columns.map((column, i) => [`read${i}`, readerOf(task, column)]));
  return compile(scope, `return (row) => (${objectCode(columns.map(({ name }, i) => [name, `read${i}(row)`]))});`);
}
