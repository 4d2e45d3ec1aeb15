import { KindlingError } from '../../core/common/errors.ts';
import { procedureKey, type Block } from '../../core/driver/dataset.ts';
import { defineOperator } from '../../core/driver/operator.ts';
import type { Plan } from '../../core/plan/plan.ts';
import { uniqueNumber } from '../../data/closures/shared-variables.ts';
import type { StreamSession } from '../stream-session.ts';

/** The error for a lost block that a job named without its lineage. The kernel then retries with the lineage. */
export function notResident(what: string): KindlingError {
  return new KindlingError(`${what} was lost or evicted, and must be restored.`, { isRetryable: true });
}

interface ResidentKey {
  name: string;
  id: number;
}

function residentKey({ name, id }: ResidentKey): string {
  return procedureKey(name, id);
}

/**
 * Keeps its lowered input as one block. Later jobs omit the input, so that a batch pays neither for sending a large
 * plan nor for lowering it.
 */
const resident = defineOperator(
  'resident',
  async (job, inputs: Plan[], { name, id }: ResidentKey): Promise<Block<unknown>> => {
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

/** The kernel's handle on a plan's result that is put in shared memory once, for use by many small jobs. */
export class Resident {
  private readonly key: { name: string; id: number };
  private isSent = false;

  constructor(
    name: string,
    private readonly lineage: Plan,
  ) {
    this.key = { name, id: uniqueNumber() };
  }

  plan(isRetry: boolean): Plan<Block<unknown>> {
    const inputs = isRetry || !this.isSent ? [this.lineage] : [];
    this.isSent = true;
    return resident(inputs, this.key);
  }

  release(session: StreamSession): void {
    session.dropDataset(residentKey(this.key));
  }
}

/** Retries a job whose resident block was lost, or whose driver was replaced. A retry must send full lineage. */
export async function retryOnLoss<T>(attempt: (isRetry: boolean) => Promise<T>): Promise<T> {
  for (let attempts = 1; ; attempts++) {
    try {
      return await attempt(attempts > 1);
    } catch (error) {
      if (!(error instanceof KindlingError && error.details.isRetryable) || attempts === MAX_ATTEMPTS) throw error;
    }
  }
}
