import type { ErrorData } from '../../../engine/core/common/errors.ts';

/** The first message to Python's thread. Each later one is an invocation, sent while Python is idle. */
export interface PythonStart {
  mailbox: SharedArrayBuffer;
  /** Python raises `KeyboardInterrupt` when it finds the number of SIGINT here. */
  interrupt: Int32Array;
}

export type FromPython =
  /** Python blocks until the reply is in the mailbox. */
  | { type: 'call'; bytes: Uint8Array }
  | { type: 'more' }
  /** The latest invocation has ended. */
  | { type: 'result'; bytes: Uint8Array }
  /** It could not give a result: Python did not start, was interrupted in the bridge, or has crashed. */
  | { type: 'failure'; error: ErrorData };
