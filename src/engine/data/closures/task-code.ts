import type { TaskContext } from '../../core/executor/task.ts';
import { decodeValue } from '../values/index.ts';
import { Surroundings, type Occasion } from './surroundings.ts';
import { UnitCopy, type UnitSource } from './unit-copy.ts';
import type { UnitHeader } from './unit.ts';

/** Copies lie on the JavaScript heap, which must not run out. Their sizes are estimates, with their snapshots. */
const MAX_KEPT_BYTES = 256 * 1024 * 1024;
const HEAP_BYTES_PER_BYTE = 4;
const HEAP_BYTES_PER_OBJECT = 250;
const MAX_KEPT_UNITS = 256;

interface KeptUnit extends UnitSource {
  /** A copy that no task is using, and that none has changed. */
  idle?: UnitCopy;
}

/** This executor's units, least recently used first. */
const kept = new Map<string, KeptUnit>();

function keptUnit(key: string, bytes: Uint8Array): KeptUnit {
  const unit = kept.get(key) ?? { key, header: decodeValue(bytes) as UnitHeader, factories: new Map(), bytes };
  unit.bytes = bytes;
  kept.delete(key);
  kept.set(key, unit);
  return unit;
}

/** Spares the units that were just used, whatever their size, since the next task probably wants them too. */
function forgetOldUnits(spared: ReadonlyMap<string, unknown>): void {
  const sizeOf = ({ key, idle, bytes, header }: KeptUnit): number =>
    spared.has(key) ? 0 : bytes.length * HEAP_BYTES_PER_BYTE + (idle ? header.objects * HEAP_BYTES_PER_OBJECT : 0);
  let bytes = [...kept.values()].reduce((total, unit) => total + sizeOf(unit), 0);
  for (const unit of kept.values()) {
    if (bytes <= MAX_KEPT_BYTES && kept.size <= MAX_KEPT_UNITS) return;
    bytes -= sizeOf(unit);
    kept.delete(unit.key);
  }
}

/** Units by their fingerprints. The first is the one that is wanted, and the rest are what it needs. */
export type UnitBytes = [key: string, bytes: Uint8Array][];

/** The user's code and data that one task is running with. */
export class TaskCode {
  /** The first copy of each unit. Unless it has effects, that is the only one. */
  private readonly firstCopies = new Map<string, UnitCopy>();
  private readonly copies: UnitCopy[] = [];
  private readonly surroundings: Surroundings[] = [];

  constructor(private readonly task: TaskContext | undefined) {}

  /** A copy whose effects belong to the occasion. */
  revive(units: UnitBytes, occasion: Occasion): UnitCopy {
    const surroundings = new Surroundings(this.task, occasion);
    const bytesByKey = new Map(units);
    const visited = new Map<string, UnitCopy>();
    const visit = (key: string): UnitCopy => {
      if (!visited.has(key)) {
        const unit = keptUnit(key, bytesByKey.get(key)!);
        visited.set(key, this.copyOf(unit, unit.header.imports.map(visit), surroundings));
      }
      return visited.get(key)!;
    };
    this.surroundings.push(surroundings);
    return visit(units[0][0]);
  }

  /** For a class that arrives with its instances: the copy that the task's functions use, if they use it. */
  reviveClass(units: UnitBytes): UnitCopy {
    const occasion = { seed: 0, capture: undefined, partition: this.task?.partition ?? 0 };
    return this.firstCopies.get(units[0][0]) ?? this.revive(units, occasion);
  }

  /** Runs only if the task succeeded, so a copy that a failed task may have changed is never used again. */
  finish(task: TaskContext): void {
    for (const surroundings of this.surroundings) task.accumulatorUpdates.push(...surroundings.accumulatorUpdates());
    for (const copy of this.copies) {
      const isUnchanged = copy.watch.check();
      if (isUnchanged && copy.source.header.effects.length === 0) (copy.source as KeptUnit).idle = copy;
    }
    forgetOldUnits(this.firstCopies);
  }

  private copyOf(unit: KeptUnit, imports: UnitCopy[], surroundings: Surroundings): UnitCopy {
    const first = this.firstCopies.get(unit.key);
    if (first && unit.header.effects.length === 0) return first;
    const { idle } = unit;
    unit.idle = undefined;
    const isCurrent = idle?.imports.every((imported, i) => imported === imports[i]);
    const copy = idle && isCurrent ? idle : new UnitCopy(unit, imports, surroundings);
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
