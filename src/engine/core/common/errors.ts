import { distance } from 'fastest-levenshtein';
import { inCommonWords } from './engine-messages.ts';
import { siteInStack, type Site } from './site.ts';

/** A line of the user's Python, in a cell or in a module of their own. */
export interface Frame {
  cell?: string;
  file?: string;
  line: number;
  /** Of the function, or `<module>`. */
  name: string;
  text?: string;
  /** How many frames after this one are left out, as in a deep recursion. */
  omitted?: number;
}

/** A Python exception that led to another. */
export interface Cause {
  name: string;
  message: string;
  traceback: Frame[];
  /** Whether the next was raised `from` this one, and not merely while it was handled. */
  isDirect: boolean;
}

/** What the page and the command line can act on, beyond the message. */
export interface ErrorDetails {
  /** The cell and line to blame. */
  site?: Site;
  /** Where in that line, counting from 1. */
  column?: number;
  /** From the outermost call. */
  traceback?: Frame[];
  /** From the first to be raised. */
  causes?: Cause[];
  /** What a Python program gave to `sys.exit`. */
  exitCode?: number;
  /** The data file at fault, and the line in it. */
  file?: { name: string; line?: number };
  /** A query named a column or a field that there is not. */
  isUnknownColumn?: boolean;
  /** Spark's name for what went wrong, such as `DIVIDE_BY_ZERO`. */
  condition?: string;
  /** The kind of type that a value could not be cast to. */
  targetType?: string;
  /** Whether SQL could not be parsed, an argument was refused, or a task failed. */
  category?: 'syntax' | 'argument' | 'task';
  /** The job lost its driver or a block, and may succeed if it is sent again. */
  isRetryable?: boolean;
}

/** An error for the user: its message says where, what was found and what to do. */
export class KindlingError extends Error {
  override name = 'KindlingError';

  constructor(
    message: string,
    public details: ErrorDetails = {},
  ) {
    super(message);
  }
}

export class CancelledError extends KindlingError {
  override name = 'CancelledError';

  constructor() {
    super('Stopped.');
  }
}

/** An error as it crosses threads, where structured cloning would drop its name and details. */
export interface ErrorData {
  name: string;
  message: string;
  stack?: string;
  details: ErrorDetails;
}

export function toErrorData(thrown: unknown): ErrorData {
  if (!(thrown instanceof Error)) return { name: 'Error', message: String(thrown), details: {} };
  const details = thrown instanceof KindlingError ? thrown.details : {};
  const site = details.site ?? siteInStack(thrown.stack);
  return { name: thrown.name, message: inCommonWords(thrown), stack: thrown.stack, details: { ...details, site } };
}

export function fromErrorData({ name, message, stack, details }: ErrorData): KindlingError {
  const error = name === 'CancelledError' ? new CancelledError() : new KindlingError(message, details);
  error.name = name;
  if (stack) error.stack = stack;
  return error;
}

/** For an error that ends a task. */
export function taskErrorData(thrown: unknown): ErrorData {
  const error = toErrorData(thrown);
  return { ...error, details: { ...error.details, category: 'task' } };
}

/** Blames `site`, unless the error already knows a better place. */
export function withSite(thrown: unknown, site: Site | undefined): unknown {
  if (!site || (thrown instanceof KindlingError && thrown.details.site)) return thrown;
  const data = toErrorData(thrown);
  return fromErrorData({ ...data, details: { ...data.details, site: data.details.site ?? site } });
}

const MAX_NAMES_LISTED = 12;

/** The sentence that follows "unknown name": the nearest known name, or else the names there are. */
export function suggest(name: string, known: readonly string[]): string {
  if (known.length === 0) return 'There are none.';
  const distances = known.map((candidate) => distance(name.toLowerCase(), candidate.toLowerCase()));
  const least = distances.reduce((a, b) => Math.min(a, b));
  if (least <= Math.max(2, name.length / 2)) return `Did you mean "${known[distances.indexOf(least)]}"?`;
  const listed = known.slice(0, MAX_NAMES_LISTED).map((candidate) => `"${candidate}"`);
  return `Choose from ${listed.join(', ')}${known.length > listed.length ? ' and others' : ''}.`;
}
