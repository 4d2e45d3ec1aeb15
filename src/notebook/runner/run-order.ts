import type { Cell } from '../cell.ts';
import type { Dependencies } from './dependencies.ts';
import type { RunQueue } from './run-queue.ts';

/** Decides what must run before the first cell of the queue, and how that cell is to run. */
export class RunOrder {
  /** The queued cells that are to run because a control changed. */
  readonly queuedByControl = new Set<string>();

  constructor(
    private readonly queue: RunQueue,
    private readonly dependencies: Dependencies,
  ) {}

  /** Only Python's cells can run in another way. */
  isFromTheTop(first: Cell): boolean {
    return first.kind !== 'python' || !this.queue.isFirstAlone;
  }

  /** Whether the first cell is to run now. If not, it is dropped, or what it needs is put ahead of it. */
  isReady(first: Cell, notebook: readonly Cell[]): boolean {
    const { queue, dependencies } = this;
    if (queue.dropFirstIfAmong(dependencies.currentCells())) return false;
    if (queue.putFirst(dependencies.staleProducersOf(first).map(({ id }) => id))) return false;
    const makers = queue.allowRemaking(dependencies.prepareMakersFor(first, this.isFromTheTop(first)));
    if (makers.length === 0) return true;
    const before = dependencies.currentCells();
    for (const id of makers) dependencies.noteOutdated(id);
    const after = dependencies.currentCells();
    queue.putFirst(makers);
    const order = notebook.map(({ id }) => id);
    const newlyStale = order.filter((id) => before.has(id) && !after.has(id));
    const harmless = newlyStale.filter((id) => !dependencies.hasStoredData(id));
    queue.addStale(harmless, order);
    if (this.queuedByControl.has(first.id)) for (const id of newlyStale) this.queuedByControl.add(id);
    return false;
  }
}
