import type { Session } from '../../../api/session/session.ts';
import { groupBy } from '../../../engine/core/common/group-by.ts';
import type { AccumulatorUpdate } from '../../../engine/core/executor/task.ts';
import type { Plan } from '../../../engine/core/plan/plan.ts';
import { uniqueNumber } from '../../../engine/data/closures/shared-variables.ts';
import type { PythonFunction } from '../../../engine/python/functions.ts';

const SOURCE_ORDER = new Intl.Collator('en', { numeric: true });

/** The pickled totals of tasks, until Python reads their accumulator and adds them up. */
export class Inbox {
  readonly id = uniqueNumber();
  private readonly totals: unknown[] = [];
  /** The tasks of retained results, which run again only after a loss. */
  private readonly counted = new Set<string>();

  take(): unknown[] {
    return this.totals.splice(0);
  }

  /** As in Spark, each action counts the steps that it runs. Within one job a task counts once, in partition order. */
  receiveJob(updates: AccumulatorUpdate[]): void {
    const byTask = new Map<string, AccumulatorUpdate>();
    for (const update of updates) {
      const task = `${update.source} ${update.keptAs}`;
      if (!this.counted.has(task) && update.additions > (byTask.get(task)?.additions ?? 0)) byTask.set(task, update);
    }
    for (const [task, { keptAs, value }] of [...byTask].sort(([a], [b]) => SOURCE_ORDER.compare(a, b))) {
      if (keptAs !== undefined) this.counted.add(task);
      this.totals.push(value);
    }
  }

  countAgain({ $fingerprint }: PythonFunction): void {
    for (const task of this.counted) if (task.startsWith(`${$fingerprint} `)) this.counted.delete(task);
  }
}

/** An inbox lasts as long as Python holds it. */
export class AccumulatorInboxes {
  private readonly inboxes = new Map<number, WeakRef<Inbox>>();
  private readonly unreachable = new FinalizationRegistry<number>((id) => this.inboxes.delete(id));

  constructor(session: Session) {
    session.accumulatorListeners.add((updates) => {
      for (const [id, own] of groupBy(updates, ({ accumulator }) => accumulator))
        this.inboxes.get(id)?.deref()?.receiveJob(own);
    });
  }

  open(): [id: number, inbox: Inbox] {
    const inbox = new Inbox();
    this.inboxes.set(inbox.id, new WeakRef(inbox));
    this.unreachable.register(inbox, inbox.id);
    return [inbox.id, inbox];
  }

  /** What is computed again after `unpersist` was not lost, so it counts. */
  countAgain({ options }: Plan): void {
    const { fn } = options as { fn?: PythonFunction };
    if (fn) for (const inbox of this.inboxes.values()) inbox.deref()?.countAgain(fn);
  }
}
