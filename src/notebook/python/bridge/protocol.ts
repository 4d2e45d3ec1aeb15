import type { ErrorData } from '../../../engine/core/common/errors.ts';
import type { FileRequest } from '../files/requests.ts';
import type { Site } from '../../../engine/core/common/site.ts';

/** The numbers of SIGINT and SIGUSR1, which `_kindling/stopping.py` handles. */
export const Signal = { interrupt: 2, insist: 10 } as const;

/** The first message to Python's thread. Each later one is an invocation, sent while Python is idle. */
export interface PythonStart {
  mailbox: SharedArrayBuffer;
  printout: SharedArrayBuffer;
  /** Python takes a number that it finds here for a signal. */
  signal: Int32Array;
  hasFiles: boolean;
}

export type FromPython =
  /** Python blocks until the reply is in the mailbox. */
  | { type: 'call'; bytes: Uint8Array }
  /** The same, for a system call, inside which Python can run nothing else. */
  | { type: 'file'; request: FileRequest }
  | { type: 'more' }
  | { type: 'printed'; isWaiting: boolean }
  /** The latest invocation has ended. */
  | { type: 'result'; bytes: Uint8Array }
  /** It could not give a result, since it was interrupted in the bridge. */
  | { type: 'failure'; error: ErrorData }
  /** Python did not start, or has crashed. It answers nothing more. */
  | { type: 'ended'; cause: string; site?: Site };
