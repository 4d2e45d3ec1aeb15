import type { Fingerprinted } from '../core/common/fingerprint.ts';
import type { Lazy } from '../core/driver/dataset.ts';
import type { Planner } from '../core/driver/job.ts';
import { upload, type Payload } from '../core/driver/payload.ts';
import type { Slice } from '../core/memory/slice.ts';
import type { Interpreted } from '../core/scheduler/interpreter-hosts.ts';

/** Anything larger goes to shared memory once, instead of to each executor with every stage. */
const MAX_INLINE_BYTES = 8 * 1024;

/** Python may read a file or the clock unseen, so no two functions have one fingerprint, and none finds another's blocks. */
interface Identity extends Fingerprinted {
  /** For `random`. */
  readonly seed: number;
}

/** What `_kindling/shipping.py` makes of a function. It is plain data, for a plan's options. */
export interface PythonFunction extends Identity {
  readonly pickle: Payload;
  /** The broadcasts and files that it uses, which Python asks for by their fingerprints. */
  readonly attachments: readonly Payload[];
}

export interface ShippedBytes {
  key: string;
  data: Payload | Slice<'u8'>;
}

/** A Python function in the input that a stage's tasks share. */
export interface ShippedPython extends Interpreted {
  identity: Identity;
  pickle: ShippedBytes;
  attachments: ShippedBytes[];
}

/** While lowering: the function as it goes into a task's input. */
export function shipPython(job: Planner, { pickle, attachments, ...identity }: PythonFunction): Lazy<ShippedPython> {
  const ship = (payload: Payload): Lazy<ShippedBytes> => ({
    key: payload.$fingerprint,
    data: payload.bytes.length > MAX_INLINE_BYTES ? upload(job, payload) : payload,
  });
  return { $interpreted: true, identity, pickle: ship(pickle), attachments: attachments.map(ship) };
}
