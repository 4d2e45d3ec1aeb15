import { toErrorData } from '../../../engine/core/common/errors.ts';
import { interpreter } from '../../../engine/python/interpreter.ts';
import { mountHostFiles } from '../files/file-system.ts';
import { Kind, Mailbox } from './mailbox.ts';
import { Printout, type StandardStream } from './printout.ts';
import type { FromPython, PythonStart } from './protocol.ts';

const CELL_FRAME = /"<cell ([\w-]+)>", line (\d+)/;

type Answer = (invocation: Uint8Array) => void;

/** The thread on which the Python of cells runs. It blocks while the kernel answers its calls. */
export function runPythonThread(port: MessagePort): void {
  const post = (message: FromPython): void =>
    port.postMessage(message, 'bytes' in message ? [message.bytes.buffer] : []);
  port.onmessage = ({ data }: MessageEvent<PythonStart>) => {
    const starting = start(data, post).catch((error: unknown) =>
      post({ type: 'ended', cause: toErrorData(error).message }),
    );
    port.onmessage = ({ data: invocation }: MessageEvent<Uint8Array>) =>
      void starting.then((answer) => answer?.(invocation));
  };
}

async function start(settings: PythonStart, post: (message: FromPython) => void): Promise<Answer> {
  const mailbox = new Mailbox(settings.mailbox);
  const printout = new Printout(settings.printout);
  const python = await interpreter();
  const { connect, serve } = python.pyimport('_kindling.bridge');
  let lastStack: string | undefined;

  // Invocations nest here and not in Python, where an interrupt could leave one without an answer.
  function answer(invocation: Uint8Array): void {
    try {
      post({ type: 'result', bytes: serve(invocation) });
    } catch (thrown) {
      const error = toErrorData(thrown);
      // Whatever else unwinds the interpreter, such as JavaScript's stack overflowing, leaves it unusable.
      if (error.name === 'PythonError') return post({ type: 'failure', error });
      const [, cell, line] = CELL_FRAME.exec(lastStack ?? '') ?? [];
      post({ type: 'ended', cause: error.message, site: cell ? { cell, line: Number(line) } : undefined });
    }
  }

  const writerOf = (stream: StandardStream) => ({
    write(bytes: Uint8Array): number {
      if (lastStack !== undefined) lastStack += new TextDecoder().decode(bytes.slice());
      else printout.write(stream, bytes, (isWaiting) => post({ type: 'printed', isWaiting }));
      return bytes.length;
    },
  });
  python.setStdout(writerOf('stdout'));
  python.setStderr(writerOf('stderr'));
  // Pyodide announces a crash here, and then prints Python's whole stack. Only the cell's line is kept.
  console.warn = () => {};
  console.error = (text: unknown) => {
    if (String(text).includes('fatal error')) lastStack ??= '';
  };
  python.setStdin({ stdin: () => null });

  if (settings.hasFiles)
    mountHostFiles(python, (request) => {
      post({ type: 'file', request });
      return mailbox.receive(() => post({ type: 'more' })).bytes;
    });
  connect((call: Uint8Array): Uint8Array => {
    post({ type: 'call', bytes: call });
    for (;;) {
      const { kind, bytes } = mailbox.receive(() => post({ type: 'more' }));
      if (kind === Kind.reply) return bytes;
      answer(bytes);
    }
  });
  python.pyimport('_kindling.stopping').install((ms: number) => {
    Atomics.wait(settings.signal, 0, 0, ms);
    return Atomics.exchange(settings.signal, 0, 0);
  });
  // Pyodide reads the word and then clears it, which would lose a signal that came in between.
  const signal = {
    get 0(): number {
      return Atomics.load(settings.signal, 0) && Atomics.exchange(settings.signal, 0, 0);
    },
    set 0(_cleared: number) {},
  };
  python.setInterruptBuffer(signal as unknown as Int32Array);
  return answer;
}
