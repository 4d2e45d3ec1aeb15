import { checkArgument, checkOptions, is, type Rule } from '../../engine/options.ts';
import { fingerprint } from '../../engine/plan/fingerprint.ts';
import { toOutput, type Output } from '../output.ts';
import { PlanHandle } from '../plan-handle.ts';
import type { Session } from '../session.ts';
import { canonicalText, firstDifference } from './difference.ts';

const DEFAULT_RELATIVE_TOLERANCE = 1e-6;
const HASHED_DIGITS = 9;

const isHash: Rule = {
  expected: 'a hash that check.hashOf gave',
  accepts: (value) => typeof value === 'string' && /^v1-[\da-f]{16}$/.test(value),
};

export interface CloseOptions {
  /** The largest difference allowed. By default a millionth of the expected number, and at least 0.000001. */
  tolerance?: number;
}

/** Exercises that check themselves. A check shows a pass or a failure, and the notebook goes on either way. */
export class Check {
  readonly #session: Session;

  constructor(session: Session) {
    this.#session = session;
  }

  /** Passes if the values are equal, looking into arrays, objects, Maps, Sets and dates. */
  equal(name: string, actual: unknown, expected: unknown): void {
    this.#report(name, [actual, expected], () => firstDifference(actual, expected, (a, b) => String(a) === String(b)));
  }

  /** As `equal`, but numbers may differ by the tolerance. */
  close(name: string, actual: unknown, expected: unknown, options: CloseOptions | number = {}): void {
    const given = typeof options === 'number' ? { tolerance: options } : options;
    const { tolerance } = checkOptions('check.close', given, { tolerance: is.number(0) });
    const isNear = (a: number | bigint, b: number | bigint): boolean => {
      const allowed = tolerance ?? DEFAULT_RELATIVE_TOLERANCE * Math.max(1, Math.abs(Number(b)));
      return Number.isFinite(Number(b)) && Math.abs(Number(a) - Number(b)) <= allowed;
    };
    this.#report(name, [actual, expected], () => firstDifference(actual, expected, isNear));
  }

  /** Passes if `check.hashOf(actual)` is `hash`, so that the notebook need not hold the answer. */
  hash(name: string, actual: unknown, hash: string): void {
    checkArgument('The hash given to check.hash', hash, isHash);
    this.#report(name, [actual], () => (this.hashOf(actual) === hash ? undefined : 'That is not the expected answer.'));
  }

  /** The hash to give to `check.hash`. Fractions count to nine significant digits. */
  hashOf(answer: unknown): string {
    checkArgument('The answer given to check.hashOf', answer, {
      expected: "a plain value, such as an action's awaited result",
      accepts: (value) => !whyNotAValue(value),
    });
    const rounded = (value: number | bigint): string =>
      String(typeof value === 'bigint' || Number.isInteger(value) ? value : Number(value.toPrecision(HASHED_DIGITS)));
    return `v1-${fingerprint(canonicalText(answer, rounded)).slice(-16)}`;
  }

  #report(name: string, values: unknown[], findFault: () => string | undefined): void {
    checkArgument("A check's first argument, its name,", name, is.text);
    const message = values.map(whyNotAValue).find(Boolean) ?? findFault();
    const output: Output = { kind: 'check', name, passed: message === undefined, message };
    this.#session.display({ [toOutput]: () => output });
  }
}

function whyNotAValue(value: unknown): string | undefined {
  if (value instanceof Promise) return 'Got a promise. Is an `await` missing?';
  if (value instanceof PlanHandle) return 'Got a lazy result, not its data. Await an action on it, such as collect().';
  return undefined;
}
