import type { Output } from '../../api/outputs/output.ts';
import { responderOf, type Responder, type RunForAnswer } from '../../api/outputs/questions.ts';
import type { Session } from '../../api/session/session.ts';
import { toErrorData } from '../../engine/core/common/errors.ts';
import type { QuestionRequest, Reply } from './protocol.ts';

/** Keeps the responder of each output that the page still shows. */
export class Responders {
  private readonly byCell = new Map<string, Map<string, Responder>>();

  /** `mayBeAsked` is false where outputs are only printed. No question can come then, so nothing is kept. */
  constructor(
    private readonly session: Session,
    private readonly mayBeAsked: boolean,
  ) {}

  /** Stores the output's responder under a handle. Run numbers are unique across kernels, so handles are too. */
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
