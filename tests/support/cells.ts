import { provideBindings } from '../../src/notebook/typescript/bindings.ts';
import { compileCell } from '../../src/notebook/typescript/compile.ts';

/** Gives a function that runs its argument as the next cell: c1, c2 and so on. The `provided` names are in scope. */
export function cellRunner(provided: object = {}, currentPoll = () => () => {}) {
  const visible = provideBindings(provided);
  let cells = 0;
  return async (source: string): Promise<unknown> => {
    const { definitions, result } = compileCell({ id: `c${++cells}`, source }).evaluate({ visible, currentPoll });
    for (const [name, binding] of definitions) visible.set(name, binding);
    return result;
  };
}
