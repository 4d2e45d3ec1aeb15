// The keyed steps that call a user's function.
import { KindlingError } from '../../core/common/errors.ts';
import { defineOperator } from '../../core/driver/operator.ts';
import type { Closure } from '../../data/closures/closure.ts';
import { decodeValue, encodeValue } from '../../data/values/codec.ts';
import { shipFunction } from '../../rdd/lowered.ts';
import { addCallContext, revive, reviveCombining, showRecord } from '../../rdd/user-function.ts';
import type { Pair, UserFunction } from '../../rdd/user-function.ts';
import { defineKeyed } from './steps.ts';

function requirePair(event: unknown): Pair {
  if (Array.isArray(event) && event.length === 2) return event as Pair;
  throw new KindlingError('A step by key needs [key, value] pairs. Make them first, with map.');
}

const reducing = defineKeyed<{ fn: UserFunction; running: boolean }>('reduce', {
  pairing: () => requirePair,
  open(task, { fn, running }, partition) {
    const combine = reviveCombining(task, fn, partition);
    return (key, values, state, emit) => {
      const total = (state ? [decodeValue(state, task), ...values] : values).reduce((a, b) => combine(a, b));
      const encoded = running ? encodeValue(total) : undefined;
      emit([key, total]);
      return encoded;
    };
  },
});

const updating = defineKeyed<UserFunction>('updateState', {
  pairing: () => requirePair,
  open(task, fn, partition) {
    const update = revive(task, fn, partition) as (values: unknown[], state: unknown, key: unknown) => unknown;
    return (key, values, state, emit) => {
      let next: unknown;
      try {
        next = update(values, state && decodeValue(state, task), key);
      } catch (error) {
        throw addCallContext(error, fn, () => `the key ${showRecord(key)} with the values ${showRecord(values)}`);
      }
      if (next === undefined) return undefined;
      // Encode before emitting, since a later step may mutate the value.
      const encoded = encodeValue(next);
      emit([key, next]);
      return encoded;
    };
  },
});

export const reduceStep = defineOperator(
  'stream.reduceByKey',
  (job, _: [], { method, closure, running }: { method: string; closure: Closure; running: boolean }) =>
    reducing(method, { fn: shipFunction(job, closure), running }),
);

export const updateStateStep = defineOperator(
  'stream.updateStateByKey',
  (job, _: [], { method, closure }: { method: string; closure: Closure }) =>
    updating(method, shipFunction(job, closure)),
);
