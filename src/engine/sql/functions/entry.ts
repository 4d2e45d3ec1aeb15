// The shape of the table of functions. `analysis/function-table.ts` says how to add one.

/**
 * What `F` takes for a parameter. Each kind also takes a column.
 * - `column`: a column's name, or a constant that is not text.
 * - `string`, `number`, `boolean`, `value`: a constant, so that text is not a name.
 * - `numbers`: a number, or an array of them.
 * - `pattern`: a regular expression, as text or a RegExp.
 * - `options`: an object of settings, which becomes a map of texts.
 * - `lambda`: a function from columns to a column, which is called once to build the expression.
 */
export type ParameterKind =
  'column' | 'string' | 'number' | 'boolean' | 'value' | 'numbers' | 'pattern' | 'options' | 'lambda';

export interface Parameter {
  name: string;
  kind: ParameterKind;
  isOptional: boolean;
  isRest: boolean;
  /** What `F` passes when the argument is left out. */
  fallback?: unknown;
}

export interface Entry<Definition> {
  parameters: Parameter[];
  /** Absent for what users do not call by name. */
  description?: string;
  definition: Definition;
}

/** Entries by name. Several names, separated by spaces, may share one. */
export type Family<Definition> = Record<string, Entry<Definition>>;

function parseParameter(text: string): Parameter {
  const [, dots, name, mark, kind = 'column', fallback] = /^(\.\.\.)?(\w+)(\?)?(?:: (\w+))?(?: = (.+))?$/.exec(text)!;
  return {
    name,
    kind: kind as ParameterKind,
    isOptional: Boolean(dots ?? mark ?? fallback),
    isRest: dots !== undefined,
    fallback: fallback && JSON.parse(fallback),
  };
}

/** `parameters` are written as in TypeScript: `'column, unit: string, scale?: number, from: number = 1, ...more'`. */
export function entry<Definition>(parameters: string, description: string, definition: Definition): Entry<Definition> {
  return { parameters: parameters ? parameters.split(', ').map(parseParameter) : [], description, definition };
}

/** An operator, or a function of the planner's own, whose name starts with `$`. */
export function unlisted<Definition>(definition: Definition): Entry<Definition> {
  return { parameters: [parseParameter('...operands')], definition };
}

export function maxArguments({ parameters }: Entry<unknown>): number {
  return parameters.at(-1)?.isRest ? Infinity : parameters.length;
}

export function allowsCount(called: Entry<unknown>, count: number): boolean {
  return count >= called.parameters.filter(({ isOptional }) => !isOptional).length && count <= maxArguments(called);
}

/** Merges tables into one map. A key may list several names, separated by spaces. */
export function byName<T>(...tables: Record<string, T>[]): Map<string, T> {
  const entries = tables.flatMap((table) => Object.entries(table));
  return new Map(entries.flatMap(([names, value]) => names.split(' ').map((name) => [name, value])));
}
