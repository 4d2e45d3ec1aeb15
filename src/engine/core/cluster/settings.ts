import { KindlingError } from '../common/errors.ts';
import { checkOptions, describeValue, is } from '../common/options.ts';
import type { DriverSettings } from '../driver/driver.ts';
import type { Host } from '../host/host.ts';
import { MAX_BUDGET } from '../memory/heap.ts';
import { SCHEDULER_NAMES, type SchedulerName } from '../scheduler/task-set.ts';

export const MODES = ['client', 'cluster', 'local'] as const;
export type Mode = (typeof MODES)[number];

export const MAX_EXECUTORS = 64;
const MIN_BUDGET = 4 * 2 ** 20;
const BYTES_PER_UNIT: Record<string, number> = { k: 2 ** 10, m: 2 ** 20, g: 2 ** 30 };

export interface ClusterSettings extends DriverSettings {
  mode: Mode;
  executors: number;
  slowdown: number[];
}

export interface ClusterOptions {
  /** Where the driver runs: `client` on the main thread, `cluster` in a worker, `local` beside the cells. */
  mode?: Mode;
  /** How many executors, from 1 to 64. By default one for each core, and at least two. */
  executors?: number;
  /** `priority` (the default) weighs the executors' measured speeds; `round-robin` is Spark's way. */
  scheduler?: SchedulerName;
  /** For teaching: how many times slower each executor is made, in order. Those not listed run at full speed. */
  slowdown?: number[];
  /** The budget for partitions, in bytes or as in `'512m'` and `'2g'`. By default half the device's memory; at most 4 GiB. */
  memory?: number | string;
}

export function defaultSettings({ cores, deviceMemoryBytes }: Host): ClusterSettings {
  return {
    mode: 'client',
    executors: Math.min(MAX_EXECUTORS, Math.max(2, cores)),
    scheduler: 'priority',
    slowdown: [],
    memory: Math.min(MAX_BUDGET, Math.floor(deviceMemoryBytes / 2 ** 21) * 2 ** 20),
  };
}

export function applyOptions(settings: ClusterSettings, options: ClusterOptions): ClusterSettings {
  const { memory, ...others } = checkOptions('spark.configure', options, {
    mode: is.oneOf(MODES),
    executors: is.integer(1, MAX_EXECUTORS),
    scheduler: is.oneOf(SCHEDULER_NAMES),
    slowdown: is.arrayOf(is.number(1, 100)),
    memory: is.either(is.number(), is.text),
  });
  return { ...settings, ...others, memory: memory === undefined ? settings.memory : parseBudget(memory) };
}

function parseBudget(memory: number | string): number {
  const [, amount, unit] = /^([\d.]+)\s*([kmg])(?:i?b)?$/i.exec(String(memory).trim()) ?? [];
  const bytes = typeof memory === 'number' ? memory : Number(amount) * BYTES_PER_UNIT[unit?.toLowerCase()];
  if (!(bytes >= MIN_BUDGET && bytes <= 2 ** 32)) {
    throw new KindlingError(
      `The memory budget must be from '4m' to '4g', or as many bytes, but it is ${describeValue(memory)}.`,
    );
  }
  return Math.min(MAX_BUDGET, Math.floor(bytes / 1024) * 1024);
}
