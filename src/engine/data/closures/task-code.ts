import type { TaskContext } from '../../core/executor/task.ts';
import { decodeValue } from '../values/codec.ts';
import { TaskEnvironment, type Invocation } from './task-environment.ts';
import { UnitCopy, type UnitSource } from './unit-copy.ts';
import type { UnitHeader } from './unit.ts';

/** Copies lie on the JavaScript heap, which must not run out. Their sizes are estimates, with their snapshots. */
const MAX_CACHED_BYTES = 256 * 1024 * 1024;
const HEAP_BYTES_PER_BYTE = 4;
const HEAP_BYTES_PER_OBJECT = 250;
const MAX_CACHED_UNITS = 256;

interface CachedUnit extends UnitSource {
  /** A copy that no task is using, and that none has changed. */
  idle?: UnitCopy;
}

/** This executor's units, least recently used first. */
const cache = new Map<string, CachedUnit>();

function cachedUnit(key: string, bytes: Uint8Array): CachedUnit {
  const unit = cache.get(key) ?? { key, header: decodeValue(bytes) as UnitHeader, factories: new Map(), bytes };
  unit.bytes = bytes;
  cache.delete(key);
  cache.set(key, unit);
  return unit;
}

/** The units that were just used do not count towards the size limit, since the next task probably needs them too. */
function evictUnits(inUse: ReadonlyMap<string, unknown>): void {
  const sizeOf = ({ key, idle, bytes, header }: CachedUnit): number =>
    inUse.has(key) ? 0 : bytes.length * HEAP_BYTES_PER_BYTE + (idle ? header.objects * HEAP_BYTES_PER_OBJECT : 0);
  let bytes = [...cache.values()].reduce((total, unit) => total + sizeOf(unit), 0);
  for (const unit of cache.values()) {
    if (bytes <= MAX_CACHED_BYTES && cache.size <= MAX_CACHED_UNITS) return;
    bytes -= sizeOf(unit);
    cache.delete(unit.key);
  }
}

/** Units by their fingerprints. The first is the one that is wanted, and the rest are what it needs. */
export type UnitBytes = [key: string, bytes: Uint8Array][];

/** The user's code and data that one task is running with. */
export class TaskCode {
  /** The first copy of each unit. Unless it has effects, that is the only one. */
  private readonly firstCopies = new Map<string, UnitCopy>();
  private readonly copies: UnitCopy[] = [];
  private readonly environments: TaskEnvironment[] = [];

  constructor(private readonly task: TaskContext | undefined) {}

  /** Gives a copy whose random numbers, console and accumulators belong to this invocation. */
  revive(units: UnitBytes, invocation: Invocation): UnitCopy {
    const environment = new TaskEnvironment(this.task, invocation);
    const bytesByKey = new Map(units);
    const visited = new Map<string, UnitCopy>();
    const visit = (key: string): UnitCopy => {
      if (!visited.has(key)) {
        const unit = cachedUnit(key, bytesByKey.get(key)!);
        visited.set(key, this.copyOf(unit, unit.header.imports.map(visit), environment));
      }
      return visited.get(key)!;
    };
    this.environments.push(environment);
    return visit(units[0][0]);
  }

  /** For a class that arrives with its instances: the copy that the task's functions use, if they use it. */
  reviveClass(units: UnitBytes): UnitCopy {
    const invocation = { seed: 0, capture: undefined, partition: this.task?.partition ?? 0 };
    return this.firstCopies.get(units[0][0]) ?? this.revive(units, invocation);
  }

  /** Runs only if the task succeeded, so a copy that a failed task may have changed is never used again. */
  finish(task: TaskContext): void {
    for (const environment of this.environments) task.accumulatorUpdates.push(...environment.accumulatorUpdates());
    for (const copy of this.copies) {
      const isUnchanged = copy.mutations.check();
      if (isUnchanged && copy.source.header.effects.length === 0) (copy.source as CachedUnit).idle = copy;
    }
    evictUnits(this.firstCopies);
  }

  private copyOf(unit: CachedUnit, imports: UnitCopy[], environment: TaskEnvironment): UnitCopy {
    const first = this.firstCopies.get(unit.key);
    if (first && unit.header.effects.length === 0) return first;
    const { idle } = unit;
    unit.idle = undefined;
    const isCurrent = idle?.imports.every((imported, i) => imported === imports[i]);
    const copy = idle && isCurrent ? idle : new UnitCopy(unit, imports, environment);
    if (!first) this.firstCopies.set(unit.key, copy);
    this.copies.push(copy);
    return copy;
  }
}

const codeByTask = new WeakMap<TaskContext, TaskCode>();

export function codeOf(task: TaskContext): TaskCode {
  if (!codeByTask.has(task)) {
    const code = new TaskCode(task);
    codeByTask.set(task, code);
    task.finishers.push(() => code.finish(task));
  }
  return codeByTask.get(task)!;
}
