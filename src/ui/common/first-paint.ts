/** A background tab never paints, so the wait needs a timeout. */
const MAX_WAIT_MS = 500;

const painted = Promise.withResolvers<void>();

/** Resolves after the first paint. Large modules that reading does not need, the engine and the editor, wait for it. */
export const firstPaint = painted.promise;

/** Call once the notebook is in the DOM. Resolves `firstPaint` after the next frame. */
export function expectFirstPaint(): void {
  requestAnimationFrame(() => setTimeout(painted.resolve));
  setTimeout(painted.resolve, MAX_WAIT_MS);
}
