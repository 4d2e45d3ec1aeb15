import type { Planner } from '../../core/driver/job.ts';
import { shipPython, type ShippedPython } from '../../python/functions.ts';
import { boundText, type BoundOf } from '../bound.ts';
import { outputOf, type LogicalOf } from '../logical.ts';
import { bindReferences, projected, withStep, type Physical } from './physical.ts';

/**
 * Plans a projection that `extractPython` made. `use` counts the query's calls, so that two of one function draw
 * different random numbers, and neither's additions to an accumulator are taken for a repeat of the other's.
 */
export function planPython(planner: Planner, node: LogicalOf<'project'>, input: Physical, use: number): Physical {
  const [{ attribute, expression }] = node.computed;
  const { fn, args, type } = bindReferences(expression as BoundOf<'python'>, input);
  const own = { ...fn, $fingerprint: `${fn.$fingerprint} ${use}`, seed: (fn.seed + use) >>> 0 };
  // Any blocks in the function are replaced by their contents when it is sent to a task.
  const step = { kind: 'python', fn: shipPython(planner, own) as ShippedPython, args, type } as const;
  const layout = [...input.layout, attribute];
  return projected(
    withStep(input, step, { name: 'BatchEvalPython', detail: boundText(expression), layout }),
    outputOf(node),
  );
}
