let last = 0;

/**
 * A `JobOrigin.run` for work that the main thread starts itself. Jobs are shown and cancelled by this number, so all
 * such work draws from one count. It goes down, since the runs of cells go up from 1.
 */
export function newRunOutsideCells(): number {
  return --last;
}
