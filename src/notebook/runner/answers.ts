import * as v from 'valibot';
import type { AnswerTo, Question } from '../../api/outputs/questions.ts';
import { fromErrorData, KindlingError } from '../../engine/core/common/errors.ts';
import { GRAPH_ANSWERS } from './untrusted-graphs.ts';
import { errorData } from './untrusted.ts';

const ANSWERS: Record<Question, v.GenericSchema> = {
  ...GRAPH_ANSWERS,
  rows: v.array(v.array(v.unknown())),
  summary: v.object({
    nulls: v.number(),
    distinct: v.optional(v.number()),
    top: v.array(v.object({ value: v.unknown(), count: v.number() })),
    range: v.optional(
      v.object({
        mean: v.union([v.number(), v.nan()]),
        start: v.number(),
        width: v.number(),
        counts: v.array(v.number()),
      }),
    ),
  }),
  csv: v.blob(),
  records: v.array(v.string()),
};

/** The cell was run again or deleted, or the kernel restarted, since the output was made. */
export class OutputGoneError extends KindlingError {
  constructor() {
    super('The value behind this output is gone. Run the cell again.');
  }
}

/** The answer in a kernel's reply, which is undefined if the kernel has ended. Anything else is thrown. */
export function checkedAnswer<Q extends Question>(question: Q, reply: unknown): AnswerTo<Q> {
  if (reply === undefined || v.is(v.object({ isGone: v.literal(true) }), reply)) throw new OutputGoneError();
  if (v.is(v.object({ error: errorData }), reply)) throw fromErrorData(reply.error);
  if (v.is(v.object({ answer: ANSWERS[question] }), reply)) return reply.answer as AnswerTo<Q>;
  throw new KindlingError("The kernel's answer is not valid. Run the cell again.");
}
