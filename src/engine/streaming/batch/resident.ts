import { KindlingError } from '../../core/common/errors.ts';
import { procedureKey, type Block } from '../../core/driver/dataset.ts';
import { defineOperator } from '../../core/driver/operator.ts';
import type { Plan } from '../../core/plan/plan.ts';
import { uniqueNumber } from '../../data/closures/shared-variables.ts';
import type { StreamSession } from '../stream-session.ts';

/** A block that was named without its lineage is gone. The kernel has that lineage, and asks again with it. */
export function notResident(what: string): KindlingError {
  return new KindlingError(`${what} was lost or evicted, and must be restored.`, { isRetryable: true });
}

interface Residence {
  name: string;
  id: number;
}

export function residentKey({ name, id }: Residence): string {
  return procedureKey(name, id);
}

/**
 * Keeps what its input lowers to as one block. Later jobs leave the input out, so that neither sending nor lowering a
 * large plan is paid for in each batch.
 */
export const resident = defineOperator(
  'resident',
  async (job, inputs: Plan[], { name, id }: Residence): Promise<Block<unknown>> => {
    const lowered = await Promise.all(inputs.map((input) => job.lower(input)));
    return job.procedure(
      name,
      (procedure) => {
        if (inputs.length === 0) throw notResident(`"${name}"`);
        return procedure.hold(lowered[0]);
      },
      id,
    );
  },
);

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

  release(session: StreamSession): void {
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
