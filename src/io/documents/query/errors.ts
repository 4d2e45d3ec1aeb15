import { KindlingError, suggest } from '../../../engine/core/common/errors.ts';
import { describeValue } from '../../../engine/core/common/options.ts';

/** MongoDB may have an answer, which the embedded store cannot give. */
export class UnsupportedError extends KindlingError {
  constructor(what: string, advice = 'Use a MongoDB server for it.') {
    super(`The embedded store does not support ${what}. ${advice}`);
  }
}

export function fail(message: string): never {
  throw new KindlingError(message);
}

/** `what` is the operator or field that was given `value`. */
export function wrongValue(what: string, expected: string, value: unknown): never {
  const found = value instanceof Date ? 'a date' : value === undefined ? 'a missing field' : describeValue(value);
  fail(`${what} needs ${expected}, but found ${found.length > 80 ? `${found.slice(0, 80)}…` : found}.`);
}

/** These are not slips of the keyboard, so a similar name would be bad advice. */
const SERVER_OPERATORS = new Set(
  `$accumulator $binarySize $bsonSize $densify $geoIntersects $geoNear $geoWithin $jsonSchema $median $meta $near
  $nearSphere $percentile $sampleRate $text $toDecimal`.split(/\s+/),
);

/** The tables that are looked up here are the whole list of what the embedded store accepts. */
export function lookUp<T>(kind: string, table: Record<string, T>, name: string): T {
  if (Object.hasOwn(table, name)) return table[name];
  throw new UnsupportedError(
    `the ${kind} "${name}"`,
    SERVER_OPERATORS.has(name) ? undefined : suggest(name, Object.keys(table)),
  );
}
