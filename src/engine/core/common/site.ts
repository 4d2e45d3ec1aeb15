/** A place in the notebook. Lines count from 1 within the cell. */
export interface Site {
  cell: string;
  line: number;
}

/** The `sourceURL` under which a cell's code is evaluated, in the kernel and on executors alike. */
export function cellSourceUrl(cell: string): string {
  return `kindling-cell-${cell}.ts`;
}

const CELL_FRAME = /kindling-cell-([\w-]+)\.ts:(\d+)/;

/** The innermost frame of a stack trace that lies in a cell. */
export function siteInStack(stack: string | undefined): Site | undefined {
  const frame = stack?.match(CELL_FRAME);
  return frame ? { cell: frame[1], line: Number(frame[2]) } : undefined;
}

/** The cell line that is calling into the API now. */
export function currentSite(): Site | undefined {
  return siteInStack(new Error().stack);
}

/** Whether a cell's own code called the function in which `error` was made. Built-in functions have no line, and do not count. */
export function isCalledByCell({ stack = '' }: Error): boolean {
  const frames = stack.split('\n').filter((line) => /:\d/.test(line));
  return siteInStack(frames[1]) !== undefined;
}
