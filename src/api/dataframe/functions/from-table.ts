import { KindlingError } from '../../../engine/core/common/errors.ts';
import { LISTED_FUNCTIONS } from '../../../engine/sql/analysis/function-table.ts';
import { maxArguments, type Entry } from '../../../engine/sql/functions/entry.ts';
import { withMaxArguments } from '../../guard/arity.ts';
import { callOf, type Column } from '../column/column.ts';
import { PARAMETER_KINDS } from './parameters.ts';

/** For the editor and the reference, the build replaces this by a declaration of each function. */
export type TableFunctions = Record<string, (...args: unknown[]) => Column>;

function functionOf(name: string, called: Entry<unknown>): TableFunctions[string] {
  return withMaxArguments(maxArguments(called), (...given: unknown[]) => {
    const values = called.parameters.map(({ fallback }, i) => (given[i] === undefined ? fallback : given[i]));
    const args = called.parameters.flatMap(({ name: parameter, kind, isOptional, isRest }, i) => {
      const { read } = PARAMETER_KINDS[kind];
      if (isRest) return given.slice(i).flat().map(read);
      if (values[i] !== undefined || !isOptional) return [read(values[i])];
      if (values.slice(i).every((value) => value === undefined)) return [];
      throw new KindlingError(`F.${name} needs its argument ${parameter}, since a later one is given.`);
    });
    return callOf(name, args);
  });
}

export const TABLE_FUNCTIONS: TableFunctions = Object.fromEntries(
  Array.from(LISTED_FUNCTIONS, ([name, called]) => [name, functionOf(name, called)]),
);
