import type { Output } from '../../api/outputs/output.ts';
import { KindlingError } from '../../engine/core/common/errors.ts';
import type { ThreadHost } from '../../engine/core/host/host.ts';
import type { Cell } from '../cell.ts';
import { Bridge } from './bridge/bridge.ts';
import type { CallContext } from './calls/context.ts';
import { pythonCalls } from './calls/index.ts';

/** Runs Python cells on a thread of their own, which starts when the first one needs it. */
export class PythonCells {
  private starting: Promise<Bridge> | undefined;

  constructor(
    private readonly threads: ThreadHost<'python'>,
    private readonly context: CallContext,
    private readonly show: (output: Output) => void,
  ) {}

  /** Gives the value that the cell ends in: an object of the kernel's, or else its text. */
  async run({ id, source }: Cell): Promise<unknown> {
    return (await (await this.bridge()).invoke('_kindling.cells:run', id, source)) ?? undefined;
  }

  stop(): void {
    void this.starting?.then((bridge) => bridge.interrupt());
  }

  private bridge(): Promise<Bridge> {
    if (typeof SharedArrayBuffer !== 'function') throw new KindlingError('Python needs shared memory.');
    const root = { ...pythonCalls(this.context), cell: { show: this.show } };
    return (this.starting ??= this.threads.spawn('python').then((thread) => new Bridge(thread, root)));
  }
}
