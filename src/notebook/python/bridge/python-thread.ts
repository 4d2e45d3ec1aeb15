import { toErrorData } from '../../../engine/core/common/errors.ts';
import { interpreter } from '../../../engine/python/interpreter.ts';
import { Kind, Mailbox } from './mailbox.ts';
import type { FromPython, PythonStart } from './protocol.ts';

type Answer = (invocation: Uint8Array) => void;

/** The thread on which the Python of cells runs. It blocks while the kernel answers its calls. */
export function runPythonThread(port: MessagePort): void {
  const post = (message: FromPython): void =>
    port.postMessage(message, 'bytes' in message ? [message.bytes.buffer] : []);
  port.onmessage = ({ data }: MessageEvent<PythonStart>) => {
    const starting = start(data, post).catch(
      (error: unknown): Answer =>
        () =>
          post({ type: 'failure', error: toErrorData(error) }),
    );
    port.onmessage = ({ data: invocation }: MessageEvent<Uint8Array>) =>
      void starting.then((answer) => answer(invocation));
  };
}

async function start(settings: PythonStart, post: (message: FromPython) => void): Promise<Answer> {
  const mailbox = new Mailbox(settings.mailbox);
  const python = await interpreter();
  const { connect, serve } = python.pyimport('_kindling.bridge');

  // Invocations nest here and not in Python, where an interrupt could leave one without an answer.
  function answer(invocation: Uint8Array): void {
    try {
      post({ type: 'result', bytes: serve(invocation) });
    } catch (error) {
      post({ type: 'failure', error: toErrorData(error) });
    }
  }

  connect((call: Uint8Array): Uint8Array => {
    post({ type: 'call', bytes: call });
    for (;;) {
      const { kind, bytes } = mailbox.receive(() => post({ type: 'more' }));
      if (kind === Kind.reply) return bytes;
      answer(bytes);
    }
  });
  python.setInterruptBuffer(settings.interrupt);
  return answer;
}
