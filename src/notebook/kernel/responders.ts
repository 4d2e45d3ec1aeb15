import type { Output } from '../../api/outputs/output.ts';
import { responderOf, type Responder, type RunForAnswer } from '../../api/outputs/questions.ts';
import type { Session } from '../../api/session/session.ts';
import { toErrorData } from '../../engine/core/common/errors.ts';
import type { QuestionRequest, Reply } from './protocol.ts';

/** Keeps what answers for each output that the page still shows. */
export class Responders {
  private readonly byCell = new Map<string, Map<string, Responder>>();

  /** Where outputs are only printed, and so have no cap, nothing will ask and nothing is kept. */
  constructor(
    private readonly session: Session,
    private readonly mayBeAsked: boolean,
  ) {}

  /** The output as the page gets it. Runs are numbered across kernels, so no later kernel gives the same handle. */
  keep(cell: string, run: number, output: Output): Output {
    const responder = responderOf(output);
    if (!responder || !this.mayBeAsked) return output;
    const kept = this.byCell.get(cell) ?? new Map<string, Responder>();
    const handle = `${run}.${kept.size}`;
    this.byCell.set(cell, kept.set(handle, responder));
    return { ...output, handle };
  }

  forget(cell: string): void {
    this.byCell.delete(cell);
  }

  async answer({ handle, question, request, run }: QuestionRequest): Promise<Reply> {
    const respond = [...this.byCell.values()].find((kept) => kept.has(handle))?.get(handle)?.[question];
    if (!respond) return { isGone: true };
    const runJob: RunForAnswer = (action, read) => this.session.runFor({ run, isQuestion: true }, action, read);
    try {
      return { answer: await respond(request as never, runJob) };
    } catch (error) {
      return { error: toErrorData(error) };
    }
  }
}
