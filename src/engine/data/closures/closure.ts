import { KindlingError } from '../../core/common/errors.ts';
import { fingerprint, type Fingerprinted } from '../../core/common/fingerprint.ts';
import { checkArgument, is } from '../../core/common/options.ts';
import type { Site } from '../../core/common/site.ts';
import type { Lazy } from '../../core/driver/dataset.ts';
import type { Job } from '../../core/driver/job.ts';
import { upload, type Payload } from '../../core/driver/payload.ts';
import type { TaskContext } from '../../core/executor/task.ts';
import type { Slice } from '../../core/memory/slice.ts';
import { installClassCodec } from '../values/classes.ts';
import { builtInPath } from './built-ins.ts';
import { assignmentMessage } from './capture-errors.ts';
import { captureFunction } from './capture-unit.ts';
import { cellClassCodec } from './class-codec.ts';
import { originOf, type AnyFunction } from './origin.ts';
import { uniqueNumber } from './shared-variables.ts';
import { codeOf, type UnitBytes } from './task-code.ts';
import { withImports } from './unit.ts';

export type { AnyFunction };

installClassCodec(cellClassCodec);

/** Anything larger goes to shared memory once, instead of to each executor with every stage. */
const MAX_INLINE_BYTES = 8 * 1024;

interface ClosureIdentity extends Fingerprinted {
  readonly seed: number;
  /** Rises with each capture, and differs between kernels. */
  readonly capture: number;
}

/** A function of the user's, with a copy of all that it uses. It is plain data, for a plan's options. */
export interface Closure extends ClosureIdentity {
  /** The function as JavaScript, or a built-in's name such as "Math.min". */
  readonly source: string;
  /** It has no side effects: it draws no random number, counts nothing and prints nothing. */
  readonly isPure: boolean;
  /** Where it was written. */
  readonly site: Site | undefined;
  /** Its own first. */
  readonly units: readonly Payload[];
}

/** A closure in a task's input. */
export interface ShippedClosure {
  identity: ClosureIdentity;
  units: { key: string; data: Payload | Slice<'u8'> }[];
}

/**
 * In the kernel, when a transformation is called. Throws if something cannot be sent. `seed` is for `Math.random`. If the
 * caller `discardsResult`, as `foreach` does, a write to a captured table is an error and never taken for memoisation.
 */
export function captureClosure(fn: AnyFunction, seed: number, { discardsResult = false } = {}): Closure {
  checkArgument('The argument', fn, is.function);
  const origin = originOf(fn);
  const template = origin && 'template' in origin ? origin.template() : undefined;
  const { assignment, site } = template ?? {};
  if (assignment) throw new KindlingError(assignmentMessage(assignment.name), { site: assignment.site });

  const unit = captureFunction(fn, discardsResult);
  const { effects } = unit.header;
  const capture = uniqueNumber();
  // A function that counts, prints or reads the clock must really run, so it gets a key that matches no earlier block.
  const mustRun = effects.some((effect) => effect !== 'random');
  return {
    $fingerprint: fingerprint([unit.payload, effects.includes('random') && seed, mustRun && capture]),
    seed,
    capture,
    source: template?.source ?? builtInPath(fn) ?? String(fn),
    isPure: effects.length === 0,
    site,
    units: withImports(unit).map(({ payload }) => payload),
  };
}

/** While lowering: the closure as it goes into a task's input. */
export function shipClosure(job: Job, { $fingerprint, seed, capture, units }: Closure): Lazy<ShippedClosure> {
  return {
    identity: { $fingerprint, seed, capture },
    units: units.map((payload) => ({
      key: payload.$fingerprint,
      data: payload.bytes.length > MAX_INLINE_BYTES ? upload(job, payload) : payload,
    })),
  };
}

/**
 * In a task, once for each partition that it runs the function over. `partition` seeds `Math.random`, and accumulators
 * count it once, so a loop of stages must put the round in it too.
 */
export function reviveClosure<F = (...args: unknown[]) => unknown>(
  task: TaskContext,
  { identity: { seed, capture }, units }: ShippedClosure,
  partition: number | string = task.partition,
): F {
  const bytes: UnitBytes = units.map(({ key, data }) => [key, 'bytes' in data ? data.bytes : task.heap.view(data)]);
  return codeOf(task).revive(bytes, { seed, capture, partition }).root as F;
}

/** The same closure, compiled afresh for each `label`, so that it is optimised for one caller and not for all so far. */
export function privateCopy({ identity, units: [own, ...imported] }: ShippedClosure, label: string): ShippedClosure {
  return { identity, units: [{ ...own, key: `${own.key} ${label}` }, ...imported] };
}
