import { KindlingError } from '../../engine/core/common/errors.ts';
import { providedNames } from '../../engine/data/closures/origin.ts';

/** A live variable of some cell. Reading it throws until its declaration has run, and writing throws for a constant. */
export class Binding {
  constructor(
    private readonly read: () => unknown,
    private readonly write: (value: unknown) => void,
  ) {}

  get value(): unknown {
    return this.read();
  }

  set value(value: unknown) {
    try {
      this.write(value);
    } catch (error) {
      // The error should point at the assignment, but the top of its stack is in the cell that declared the constant.
      (error as Error).stack = new Error().stack;
      throw error;
    }
  }
}

function provide(name: string, value: unknown): Binding {
  if (Object(value) === value) providedNames.set(value as object, name);
  const refuse = (): never => {
    throw new KindlingError(`"${name}" is built in. To use the name for something else, declare it with const or let.`);
  };
  return new Binding(() => value, refuse);
}

/** The names that are in scope above the first cell. Their values stay in the kernel: tasks cannot capture them. */
export function provideBindings(values: object): Map<string, Binding> {
  return new Map(Object.entries(values).map(([name, value]) => [name, provide(name, value)]));
}
