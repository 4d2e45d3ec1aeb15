import type { Cell } from '../cell.ts';
import type { Dependencies } from './dependencies.ts';
import type { KernelLink } from './kernel-link.ts';
import type { KernelSupervisor } from './kernel-supervisor.ts';

export const isPython = ({ kind }: Cell): boolean => kind === 'python';

/** Has the kernel say what each new or edited cell reads and writes, and tells `dependencies`. */
export class Outliner {
  private latest: Promise<unknown>;
  private asksPythonOf: KernelLink | undefined;

  /** No kernel is started before `startsAfter`. */
  constructor(
    private readonly kernels: KernelSupervisor,
    private readonly dependencies: Dependencies,
    private readonly onChange: () => void,
    startsAfter: Promise<void> | undefined,
  ) {
    this.latest = Promise.resolve(startsAfter);
  }

  /** Gives the kernel once it has answered. Python's cells are not waited for, since it may be starting or busy. */
  outline(): Promise<KernelLink> {
    const outlined = this.latest.then(async () => {
      const kernel = await this.kernels.kernel();
      void this.outlinePython(kernel);
      await this.ask(kernel, (cell) => !isPython(cell));
      return kernel;
    });
    this.latest = outlined.catch(() => {});
    return outlined;
  }

  /** Whether Python has yet to answer for this cell, or for one above it. */
  awaitsPython(cell: Cell): boolean {
    const unread = this.dependencies.cellsWithoutOutline.filter(isPython);
    return [...this.dependencies.above(cell.id), cell].some((other) => unread.includes(other));
  }

  /** One request at a time, so that they do not pile up while the user types. */
  private async outlinePython(kernel: KernelLink): Promise<void> {
    if (this.asksPythonOf === kernel) return;
    this.asksPythonOf = kernel;
    while (this.dependencies.cellsWithoutOutline.some(isPython) && (await this.ask(kernel, isPython)));
    if (this.asksPythonOf === kernel) this.asksPythonOf = undefined;
  }

  /** Says whether any outlines came. */
  private async ask(kernel: KernelLink, isWanted: (cell: Cell) => boolean): Promise<boolean> {
    const cells = this.dependencies.cellsWithoutOutline.filter(isWanted);
    const outlines = cells.length > 0 ? await kernel.outline(cells) : undefined;
    outlines?.forEach((outline, i) => this.dependencies.setOutline(cells[i], outline));
    if (outlines) this.onChange();
    return outlines !== undefined;
  }
}
