import { KindlingError } from '../../../engine/core/common/errors.ts';
import { FUNCTIONS, LISTED_FUNCTIONS } from '../../../engine/sql/analysis/function-table.ts';
import { maxArguments, type Entry } from '../../../engine/sql/functions/entry.ts';
import { withMaxArguments } from '../../guard/arity.ts';
import { callOf, type Column } from '../column/column.ts';
import { PARAMETER_KINDS } from './parameters.ts';

/** For the editor and the reference, the build replaces this by a declaration of each function. */
export type TableFunctions = Record<string, (...args: unknown[]) => Column>;

/** The arguments of a call, with the table's fallbacks for those that are left out. */
export function withFallbacks(name: string, given: unknown[]): unknown[] {
  const parameters = FUNCTIONS.get(name)?.parameters.filter(({ isRest }) => !isRest) ?? [];
  const values = [
    ...parameters.map(({ fallback }, i) => (given[i] === undefined ? fallback : given[i])),
    ...given.slice(parameters.length),
  ];
  while (values.at(-1) === undefined && parameters[values.length - 1]?.isOptional) values.pop();
  const skipped = parameters.slice(0, values.length).find(({ isOptional }, i) => isOptional && values[i] === undefined);
  if (skipped) throw new KindlingError(`F.${name} needs its argument ${skipped.name}, since a later one is given.`);
  return values;
}

function functionOf(name: string, called: Entry<unknown>): TableFunctions[string] {
  return withMaxArguments(maxArguments(called), (...given: unknown[]) => {
    const values = withFallbacks(name, given);
    const args = called.parameters.flatMap(({ kind, isRest }, i) =>
      (isRest ? values.slice(i).flat() : values.slice(i, i + 1)).map(PARAMETER_KINDS[kind].read),
    );
    return callOf(name, args);
  });
}

export const TABLE_FUNCTIONS: TableFunctions = Object.fromEntries(
  Array.from(LISTED_FUNCTIONS, ([name, called]) => [name, functionOf(name, called)]),
);
