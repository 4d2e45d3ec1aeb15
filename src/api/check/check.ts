import { CancelledError, toErrorData } from '../../engine/core/common/errors.ts';
import { fingerprint } from '../../engine/core/common/fingerprint.ts';
import { checkArgument, checkOptions, is, type Rule } from '../../engine/core/common/options.ts';
import { toOutput, type Output } from '../outputs/output.ts';
import { PlanHandle } from '../session/plan-handle.ts';
import type { Session } from '../session/session.ts';
import { canonicalText, firstDifference, type NumbersMatch } from './difference.ts';

const DEFAULT_RELATIVE_TOLERANCE = 1e-6;
const HASHED_DIGITS = 9;
const UNANSWERED = 'There is no answer yet.';

const isHash: Rule = {
  expected: 'a hash that check.hashOf gave',
  accepts: (value) => typeof value === 'string' && /^v1-[\da-f]{16}$/.test(value),
};

export interface CheckOptions {
  /** Advice that is shown with a failure. */
  hint?: string;
}

export interface CloseOptions extends CheckOptions {
  /** The largest difference allowed. By default a millionth of the expected number, and at least 0.000001. */
  tolerance?: number;
}

/** A check whose answer is a function returns a promise. */
type Checked<Answer> = [Answer] extends [() => unknown] ? Promise<void> : void;

/**
 * Exercises that check themselves. A check shows a pass or a failure, and the notebook goes on either way. The answer
 * may also be a function that computes it. Await such a check: if the function throws, the check fails.
 */
export class Check {
  readonly #session: Session;

  constructor(session: Session) {
    this.#session = session;
  }

  /** Passes if the values are equal, looking into arrays, objects, Maps, Sets and dates. */
  equal<Answer>(name: string, actual: Answer, expected: unknown, options: CheckOptions = {}): Checked<Answer> {
    const { hint } = checkOptions('check.equal', options, { hint: is.text });
    return this.#evaluate(name, actual, hint, (answer) => compare(answer, expected, (a, b) => String(a) === String(b)));
  }

  /** As `equal`, but numbers may differ by the tolerance. */
  close<Answer>(name: string, actual: Answer, expected: unknown, options: CloseOptions | number = {}): Checked<Answer> {
    const given = typeof options === 'number' ? { tolerance: options } : options;
    const { tolerance, hint } = checkOptions('check.close', given, { tolerance: is.number(0), hint: is.text });
    const isNear = (a: number | bigint, b: number | bigint): boolean => {
      const allowed = tolerance ?? DEFAULT_RELATIVE_TOLERANCE * Math.max(1, Math.abs(Number(b)));
      return Number.isFinite(Number(b)) && Math.abs(Number(a) - Number(b)) <= allowed;
    };
    return this.#evaluate(name, actual, hint, (answer) => compare(answer, expected, isNear));
  }

  /** Passes if `check.hashOf(actual)` is `hash`, so that the notebook need not hold the answer. */
  hash<Answer>(name: string, actual: Answer, hash: string, options: CheckOptions = {}): Checked<Answer> {
    checkArgument('The hash given to check.hash', hash, isHash);
    const { hint } = checkOptions('check.hash', options, { hint: is.text });
    return this.#evaluate(name, actual, hint, (answer) => {
      if (this.hashOf(answer) === hash) return undefined;
      return answer === undefined ? UNANSWERED : 'That is not the expected answer.';
    });
  }

  /** The hash to give to `check.hash`. Fractions are rounded to nine significant digits. */
  hashOf(answer: unknown): string {
    checkArgument('The answer given to check.hashOf', answer, {
      expected: "a plain value, such as an action's awaited result",
      accepts: (value) => !explainNonValue(value),
    });
    const rounded = (value: number | bigint): string =>
      String(typeof value === 'bigint' || Number.isInteger(value) ? value : Number(value.toPrecision(HASHED_DIGITS)));
    return `v1-${fingerprint(canonicalText(answer, rounded)).slice(8, 24)}`;
  }

  #evaluate<Answer>(
    name: string,
    actual: Answer,
    hint: string | undefined,
    findFailure: (answer: unknown) => string | undefined,
  ): Checked<Answer> {
    checkArgument("A check's first argument, its name,", name, is.text);
    const report = (failure: string | undefined): void => {
      const message = failure && hint ? `${failure}\nHint: ${hint}` : failure;
      const output: Output = { kind: 'check', name, passed: failure === undefined, message };
      this.#session.display({ [toOutput]: () => output });
    };
    const evaluate = (answer: unknown): void => report(explainNonValue(answer) ?? findFailure(answer));
    if (typeof actual !== 'function') return evaluate(actual) as Checked<Answer>;
    return (async () => actual())().then(evaluate, (thrown: unknown) => {
      if (thrown instanceof CancelledError) throw thrown;
      report(`It failed: ${toErrorData(thrown).message}`);
    }) as Checked<Answer>;
  }
}

function compare(actual: unknown, expected: unknown, numbersMatch: NumbersMatch): string | undefined {
  if (actual === undefined && expected !== undefined) return UNANSWERED;
  return explainNonValue(expected) ?? firstDifference(actual, expected, numbersMatch);
}

function explainNonValue(value: unknown): string | undefined {
  if (value instanceof Promise) return 'Got a promise. Is an `await` missing?';
  if (value instanceof PlanHandle) return 'Got a lazy result, not its data. Await an action on it, such as collect().';
  return undefined;
}
