/** A tab in the background paints nothing. */
const LONGEST_WAIT_MS = 500;

const painted = Promise.withResolvers<void>();

/** What is large, and not needed to read the notebook, waits for this: the engine and the editor. */
export const firstPaint = painted.promise;

/** For when the notebook is first in the document. */
export function expectFirstPaint(): void {
  requestAnimationFrame(() => setTimeout(painted.resolve));
  setTimeout(painted.resolve, LONGEST_WAIT_MS);
}
