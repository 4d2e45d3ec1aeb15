import { format, inspect } from 'node-inspect-extracted';
import { isDisplayable } from './present.ts';

export type LogLevel = 'log' | 'warn' | 'error';

export interface ConsoleTarget {
  print(level: LogLevel, makeText: () => string): void;
  display(value: unknown): void;
}

/** The methods of `console` that print, formatted as Node formats them on either host. */
export function cellConsole(target: ConsoleTarget): Partial<Console> {
  const counts = new Map<string, number>();
  const timers = new Map<string, number>();
  let indentation = '';

  const printAt =
    (level: LogLevel) =>
    (...values: unknown[]): void => {
      if (values.length === 1 && isDisplayable(values[0])) return target.display(values[0]);
      target.print(level, () => (indentation ? format(...values).replace(/^/gm, indentation) : format(...values)));
    };
  const [log, warn, error] = [printAt('log'), printAt('warn'), printAt('error')];

  function group(...label: unknown[]): void {
    if (label.length > 0) log(...label);
    indentation += '  ';
  }

  function timeLog(label = 'default', ...values: unknown[]): void {
    const start = timers.get(label);
    if (start === undefined) warn('No such timer: %s', label);
    else log('%s: %sms', label, (performance.now() - start).toFixed(3), ...values);
  }

  return {
    log,
    info: log,
    debug: log,
    warn,
    error,
    trace: error,
    dir: (value: unknown, options?: object) => log('%s', inspect(value, { ...options })),
    table: (value: unknown) => target.display(value),
    assert(condition?: boolean, ...values: unknown[]) {
      if (!condition) warn('%s', values.length > 0 ? `Assertion failed: ${format(...values)}` : 'Assertion failed');
    },
    count(label = 'default') {
      counts.set(label, (counts.get(label) ?? 0) + 1);
      log('%s: %d', label, counts.get(label));
    },
    countReset: (label = 'default') => void counts.delete(label),
    group,
    groupCollapsed: group,
    groupEnd: () => void (indentation = indentation.slice(2)),
    time: (label = 'default') => void timers.set(label, performance.now()),
    timeLog,
    timeEnd(label = 'default') {
      timeLog(label);
      timers.delete(label);
    },
  };
}
