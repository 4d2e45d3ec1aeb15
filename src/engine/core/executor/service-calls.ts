// Lets a task call one of the main thread's services from code that cannot await, such as Python's `import`.
import { KindlingError } from '../common/errors.ts';

/** Shared buffers are never freed in useful time, so a service gives anything longer in parts. */
export const MAX_REPLY_BYTES = 2 ** 20;

const Word = { state: 0, bytes: 1, length: 2 } as const;
const State = { waiting: 0, answered: 1, failed: 2 } as const;
const HEADER_BYTES = Word.length * Int32Array.BYTES_PER_ELEMENT;
const CANCEL_CHECK_MS = 20;

/** What the driver does for an executor. */
export interface ServiceRelay {
  relayCall(service: string, request: unknown, buffer: SharedArrayBuffer): void;
}

let relay: ServiceRelay | undefined;
let spareBuffer: SharedArrayBuffer | undefined;

export function connectServices(driver: ServiceRelay): void {
  relay = driver;
}

/** On an executor's thread: blocks until the service has answered with bytes, or `checkCancelled` throws. */
export function callServiceAndWait(service: string, request: unknown, checkCancelled: () => void): Uint8Array {
  const buffer = spareBuffer ?? new SharedArrayBuffer(HEADER_BYTES + MAX_REPLY_BYTES);
  // The answer to an abandoned call may still come, so its buffer is not used again.
  spareBuffer = undefined;
  const words = new Int32Array(buffer, 0, Word.length).fill(0);
  relay!.relayCall(service, request, buffer);
  while (Atomics.load(words, Word.state) === State.waiting) {
    checkCancelled();
    Atomics.wait(words, Word.state, State.waiting, CANCEL_CHECK_MS);
  }
  spareBuffer = buffer;
  const reply = new Uint8Array(buffer, HEADER_BYTES, words[Word.bytes]).slice();
  if (words[Word.state] === State.failed) throw new KindlingError(new TextDecoder().decode(reply));
  return reply;
}

/** On the driver's thread: hands an answer, or the message of its failure, to the executor that waits for it. */
export async function deliverReply(answer: Promise<unknown>, buffer: SharedArrayBuffer): Promise<void> {
  const words = new Int32Array(buffer, 0, Word.length);
  function write(state: number, reply: Uint8Array): void {
    new Uint8Array(buffer, HEADER_BYTES).set(reply);
    words[Word.bytes] = reply.length;
    Atomics.store(words, Word.state, state);
    Atomics.notify(words, Word.state);
  }
  try {
    write(State.answered, (await answer) as Uint8Array);
  } catch (error) {
    write(State.failed, new TextEncoder().encode((error as Error).message));
  }
}
