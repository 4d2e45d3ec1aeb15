import type { Cause, ErrorData, Frame } from '../engine/core/common/errors.ts';
import { formatCount } from '../engine/core/common/format.ts';

/** One exception of a chain, with the calls that led to it. */
export interface TracebackSection {
  frames: Frame[];
  /** For all but the last: the exception, and how the next follows from it. */
  ending?: string;
}

function endingOf({ name, message, isDirect }: Cause): string {
  const link = isDirect ? 'That was the cause of this error:' : 'While that was being handled, this error came:';
  return `${name}${message && `: ${message}`}\n\n${link}`;
}

/** In the order in which Python prints them. It is empty for an error that is not from Python. */
export function sectionsOf({ details: { traceback = [], causes = [] } }: ErrorData): TracebackSection[] {
  const earlier = causes.map((cause) => ({ frames: cause.traceback, ending: endingOf(cause) }));
  return traceback.length > 0 ? [...earlier, { frames: traceback }] : earlier;
}

/** What follows a frame's place: its function, its line of code, and a mark under `column`. */
export function describeFrame({ name, text, omitted }: Frame, column?: number): string {
  const code = text?.trimStart();
  const offset = text && code && column ? Math.min(column - 1 - (text.length - code.length), code.length) : -1;
  return [
    name === '<module>' ? '' : `, in ${name}`,
    code ? `\n    ${code}` : '',
    offset >= 0 ? `\n    ${' '.repeat(offset)}^` : '',
    omitted ? `\n    … and ${formatCount(omitted)} more ${omitted === 1 ? 'call' : 'calls'}` : '',
  ].join('');
}

/** The lines that come before the error's own message. `placeOf` gives a frame's cell or file, and its line. */
export function describeTraceback(error: ErrorData, placeOf: (frame: Frame) => string): string[] {
  const last = error.details.traceback?.at(-1);
  return sectionsOf(error).flatMap(({ frames, ending }) => [
    ...frames.map(
      (frame) => `  ${placeOf(frame)}${describeFrame(frame, frame === last ? error.details.column : undefined)}`,
    ),
    ...(ending ? [ending] : []),
  ]);
}
