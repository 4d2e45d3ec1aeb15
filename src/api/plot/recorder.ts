import type * as ObservablePlot from '@observablehq/plot';
import { KindlingError, suggest, withSite } from '../../engine/core/common/errors.ts';
import { currentSite } from '../../engine/core/common/site.ts';
import { withMaxArguments } from '../guard/arity.ts';
import { refuseSurplus } from '../guard/calls.ts';
import { guardFunction } from '../guard/guard.ts';
import { toOutput, type Displayable, type Output, type PlotCall } from '../outputs/output.ts';
import type { PlanHandle } from '../session/plan-handle.ts';
import { toPlainCall } from './accessors.ts';
import { collectFrames, framesIn } from './frames.ts';
import { MARKS, maxArgumentsOfPlot, PLOT_FUNCTIONS, UNAVAILABLE } from './names.ts';

type AcceptingFrames<F> = F extends (data?: ObservablePlot.Data, options?: infer Options) => infer Mark
  ? F & ((data: PlanHandle<unknown>, options?: Options) => Mark)
  : F;

/** Observable Plot, whose marks also take a DataFrame or an RDD as their data. */
export type PlotApi = { [Name in keyof typeof ObservablePlot]: AcceptingFrames<(typeof ObservablePlot)[Name]> };

/** Stands for what a function of Plot would return. Plot itself needs a DOM, so the page makes the real call. */
class RecordedCall implements PlotCall, Displayable {
  readonly #site = currentSite();

  constructor(
    readonly $plotCall: string,
    readonly args: unknown[],
  ) {}

  plot(options: { marks?: unknown[] } = {}, ...surplus: unknown[]): RecordedCall {
    refuseSurplus('plot', [options, ...surplus], 1);
    return new RecordedCall('plot', [{ ...options, marks: [...(options.marks ?? []), this] }]);
  }

  legend(): never {
    throw new KindlingError('A plot draws its own legend here: give it an option such as { color: { legend: true } }.');
  }

  [toOutput](): Output | Promise<Output> {
    const call = this.#asPlot();
    const rethrowAtCall = (error: unknown): never => {
      throw withSite(error, this.#site);
    };
    const frames = framesIn(call);
    if (frames.length > 0) {
      return collectFrames(frames)
        .then((rows): Output => ({ kind: 'plot', call: toPlainCall(call, rows) }))
        .catch(rethrowAtCall);
    }
    try {
      return { kind: 'plot', call: toPlainCall(call, new Map()) };
    } catch (error) {
      return rethrowAtCall(error);
    }
  }

  #asPlot(): RecordedCall {
    const name = this.$plotCall;
    if (name === 'plot') return this;
    if (MARKS.has(name) || name === 'marks') return this.plot();
    if (name === 'legend') return this.legend();
    throw new KindlingError(`Plot.${name}(...) is not a mark, so it cannot be shown. Use it in a mark's options.`, {
      site: this.#site,
    });
  }
}

function recorderOf(name: string): (...args: unknown[]) => RecordedCall {
  const record = (...args: unknown[]): RecordedCall => new RecordedCall(name, args);
  return guardFunction(name, `Plot.${name}`, withMaxArguments(maxArgumentsOfPlot(name), record));
}

const members: Record<string, unknown> = {
  ...Object.fromEntries([...PLOT_FUNCTIONS].map((name) => [name, recorderOf(name)])),
  identity: (row: unknown) => row,
  indexOf: (_row: unknown, index: number) => index,
};

/** Properties that `await`, `JSON.stringify` and `console.log` look up. Reading these must not throw. */
const PROBED_NAMES = new Set(['then', 'toJSON', 'length', 'size', 'href', 'name', 'message', 'stack']);

export const Plot = new Proxy(members, {
  get(target, name) {
    if (typeof name === 'symbol' || name in target || PROBED_NAMES.has(name)) {
      return Reflect.get(target, name);
    }
    throw new KindlingError(
      UNAVAILABLE.has(name)
        ? `Plot.${name} is not available, because the page draws plots and runs none of a cell's code. Compute the values in the cell, and give them to a mark as its data.`
        : `Plot has no function "${name}". ${suggest(name, Object.keys(target))}`,
    );
  },
}) as PlotApi;
