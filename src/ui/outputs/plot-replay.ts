import * as Plot from '@observablehq/plot';
import type { PlotCall } from '../../api/outputs/output.ts';
import { PLOT_FUNCTIONS } from '../../api/plot/names.ts';

const LIBRARY = Plot as unknown as Record<string, (...args: unknown[]) => unknown>;

/** Makes the calls that the kernel recorded. Their arguments are data, so none of the notebook's code runs here. */
export function replayPlot(call: PlotCall, width: number): Element {
  // Plot facets a mark only if its data is the very array that `facet` has, so what was one object stays one.
  const revived = new Map<object, unknown>();

  function revive(value: unknown): unknown {
    if (typeof value !== 'object' || value === null) return value;
    if (!revived.has(value)) revived.set(value, Array.isArray(value) ? value.map(revive) : reviveObject(value));
    return revived.get(value);
  }

  function reviveObject(value: object): unknown {
    if (Object.getPrototypeOf(value) !== Object.prototype) return value;
    const fields = Object.fromEntries(Object.entries(value).map(([key, field]) => [key, revive(field)]));
    if (typeof fields.$plotCall !== 'string') return fields;
    const { $plotCall: name, args, ...spreadOver } = fields;
    if (!PLOT_FUNCTIONS.has(name)) throw new Error(`Plot has no function "${name}".`);
    const result = LIBRARY[name](...(args as unknown[]));
    return Object.keys(spreadOver).length > 0 ? { ...(result as object), ...spreadOver } : result;
  }

  return Plot.plot({ width, ...(revive(call.args[0]) as Plot.PlotOptions) });
}
