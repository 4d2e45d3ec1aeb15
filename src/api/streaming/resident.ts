import { uniqueNumber } from '../../engine/data/closures/shared-variables.ts';
import type { Block } from '../../engine/core/driver/dataset.ts';
import { KindlingError } from '../../engine/core/common/errors.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import { resident, residentKey } from '../../engine/streaming/batch/resident.ts';
import type { Session } from '../session/session.ts';

const MAX_ATTEMPTS = 8;

/** A plan's result, put in shared memory once for many small jobs. */
export class Resident {
  private readonly residence: { name: string; id: number };
  private isSent = false;

  constructor(
    name: string,
    private readonly lineage: Plan,
  ) {
    this.residence = { name, id: uniqueNumber() };
  }

  plan(isRetry: boolean): Plan<Block<unknown>> {
    const inputs = isRetry || !this.isSent ? [this.lineage] : [];
    this.isSent = true;
    return resident(inputs, this.residence);
  }

  release(session: Session): void {
    session.dropDataset(residentKey(this.residence));
  }
}

/** Runs a job again, with all that it needs, when a resident block was gone or the driver was replaced. */
export async function restoringLosses<T>(attempt: (isRetry: boolean) => Promise<T>): Promise<T> {
  for (let attempts = 1; ; attempts++) {
    try {
      return await attempt(attempts > 1);
    } catch (error) {
      if (!(error instanceof KindlingError && error.details.isRetryable) || attempts === MAX_ATTEMPTS) throw error;
    }
  }
}
