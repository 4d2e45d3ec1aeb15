import { KindlingError } from '../../core/common/errors.ts';
import { procedureKey, type Block } from '../../core/driver/dataset.ts';
import { defineOperator, type Plan } from '../../core/plan/plan.ts';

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
