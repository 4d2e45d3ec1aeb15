import type { ClusterManager } from '../../engine/core/cluster/cluster-manager.ts';
import type { Host } from '../../engine/core/host/host.ts';
import { namesAmong, type Resource } from '../kernel/protocol.ts';
import { KernelLink, type KernelLinkOptions } from './kernel-link.ts';

/** Long enough for a garbage collection of a large heap, or a sort of a large array, to end first. */
const STOP_TIMEOUT_MS = 1500;

export interface SupervisorOptions extends KernelLinkOptions {
  stopTimeoutMs: number | undefined;
  /** The kernel has ended, and its variables with it. `cause` completes "The kernel was restarted because". */
  onLost(cause: string): void;
}

/** Keeps one kernel running: replaces one that dies, or that does not answer a stop. */
export class KernelSupervisor {
  private starting: Promise<KernelLink> | undefined;
  private running: KernelLink | undefined;
  private lastGone: Promise<unknown> = Promise.resolve();
  private isShutDown = false;

  constructor(
    private readonly host: Host,
    private readonly manager: ClusterManager,
    private readonly options: SupervisorOptions,
  ) {}

  /** The kernel, if one is running now. */
  get current(): KernelLink | undefined {
    return this.running;
  }

  /** Rejects if no kernel can start. The next call tries again. */
  kernel(): Promise<KernelLink> {
    return (this.starting ??= this.start().catch((error: unknown) => {
      this.starting = undefined;
      throw error;
    }));
  }

  async stop(): Promise<void> {
    const kernel = this.running;
    if (!kernel) return;
    // Not awaited: in local mode the driver is on the kernel's thread, which may be the thing that is stuck.
    this.manager.cancel().catch(() => {});
    const timer = setTimeout(
      () => this.lose(kernel, 'it did not answer Stop'),
      this.options.stopTimeoutMs ?? STOP_TIMEOUT_MS,
    );
    await kernel.stop('everything');
    clearTimeout(timer);
  }

  /** Cancels only this run. Unlike `stop`, it never replaces a kernel that does not answer. */
  cancel(run: number): void {
    this.manager.cancel(run).catch(() => {});
    // The stop flag reaches all code in the kernel, including another cell's stream callbacks, so it is not raised
    // while such a stream runs.
    const hasOtherStream = this.manager.log.streams.some(
      ({ status, origin }) => status === 'running' && origin.run !== run,
    );
    if (!hasOtherStream) void this.running?.stop('run');
  }

  restart(): void {
    if (this.running) this.lose(this.running, 'you asked for it');
  }

  /** Resolves when the kernel's thread is gone. */
  async shutDown(): Promise<void> {
    this.isShutDown = true;
    const kernel = await this.starting?.catch(() => undefined);
    kernel?.end('the notebook was shut down');
    await this.lastGone;
  }

  private async start(): Promise<KernelLink> {
    // A driver on this thread will need them, and they can load while the kernel does.
    const operators = this.host.loadOperators();
    // The manager serves one kernel at a time, but the next can load while the last winds down.
    const [thread] = await Promise.all([this.host.spawn('kernel'), this.lastGone, operators]);
    const kernel = new KernelLink(thread, this.host, this.manager, this.options);
    this.running = kernel;
    this.lastGone = kernel.gone;
    void kernel.gone.then((cause) => this.lose(kernel, describeDeath(cause)));
    return kernel;
  }

  private lose(kernel: KernelLink, cause: string): void {
    if (this.running !== kernel || this.isShutDown) return;
    this.running = this.starting = undefined;
    kernel.end(cause);
    this.options.onLost(cause);
  }
}

function describeDeath(cause: string): string {
  return /memory/i.test(cause)
    ? 'it ran out of memory (keep large data in DataFrames or RDDs, and collect only summaries)'
    : cause;
}

const MAX_NAMES_LISTED = 12;

function list(noun: string, names: string[]): string[] {
  if (names.length === 0) return [];
  const unlisted = names.length > MAX_NAMES_LISTED ? ` and ${names.length - MAX_NAMES_LISTED} more` : '';
  return [`the ${noun}${names.length > 1 ? 's' : ''} ${names.slice(0, MAX_NAMES_LISTED).join(', ')}${unlisted}`];
}

/** Tells the user what a restart cost. */
export function describeLoss(cause: string, held: Resource[], subject = 'The kernel'): string {
  const isFunction = (name: string): boolean => name.endsWith('()');
  const inSql = namesAmong(held, 'view');
  const lost = [
    ...list(
      'variable',
      namesAmong(held, 'name').filter((name) => name !== '_'),
    ),
    ...list(
      'temporary view',
      inSql.filter((name) => !isFunction(name)),
    ),
    ...list('registered function', inSql.filter(isFunction)),
  ];
  const consequence =
    lost.length > 0
      ? `That lost ${lost.join(', and ')}. The cells' text and your files are kept, and cells run again when they are needed.`
      : 'No variables were lost.';
  return `${subject} was restarted because ${cause}. ${consequence}`;
}
