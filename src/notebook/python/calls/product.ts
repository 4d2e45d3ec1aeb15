import outline from 'virtual:api-outline';
import { maxArgumentsOfPlot } from '../../../api/plot/names.ts';
import { toOutput, type Output } from '../../../api/outputs/output.ts';
import { isPlainObject } from '../../../engine/data/columns/data-types.ts';
import type { CallContext } from './context.ts';

/** An answer as `kindling/_check.py` sends it. An array starts with its kind, since the bridge carries no sets. */
function answerOf(sent: unknown): unknown {
  if (!Array.isArray(sent)) return sent;
  const [kind, ...parts] = sent;
  const items = parts.map(answerOf);
  if (kind !== 'dict') return kind === 'set' ? new Set(items) : items;
  const entries = items as [unknown, unknown][];
  return entries.every(([key]) => typeof key === 'string') ? Object.fromEntries(entries) : new Map(entries);
}

/** What Python's module `kindling` needs beside the API of cells. */
export function productCalls({ api, session }: CallContext): Record<string, unknown> {
  return {
    outline: () => outline,

    /** The name of an object's class, or a copy of it if it is data that also says how it is shown. */
    identify: (value: object): unknown => (isPlainObject(value) ? { ...value } : value.constructor.name),

    plotNames: (): string[] => Object.keys(api.Plot),

    /** Keywords are the call's last argument, or join that if it is there already. */
    plot(name: string, args: unknown[], keywords: object): unknown {
      const record = Reflect.get(api.Plot, name) as (...args: unknown[]) => unknown;
      if (Object.keys(keywords).length === 0) return record(...args);
      if (args.length < maxArgumentsOfPlot(name)) return record(...args, keywords);
      return record(...args.slice(0, -1), { ...(args.at(-1) as object), ...keywords });
    },

    hashOf: (answer: unknown): string => api.check.hashOf(answerOf(answer)),

    showCheck(name: string, message: string | null): void {
      const output: Output = { kind: 'check', name, passed: message === null, message: message ?? undefined };
      session.display({ [toOutput]: () => output });
    },
  };
}
