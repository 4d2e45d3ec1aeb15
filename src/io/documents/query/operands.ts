// Checks of what an operator is given. `name` is the operator's, for the message.
import type { Document } from '../backend.ts';
import { isNumeric, type Numeric } from '../documents.ts';
import { fail, lookUp, wrongValue } from './errors.ts';
import { isObject } from './values.ts';

export function asNumeric(name: string, value: unknown): Numeric {
  return isNumeric(value) ? value : wrongValue(name, 'a number', value);
}

export function asInteger(name: string, value: unknown, min = -(2 ** 63), max = 2 ** 63): number {
  const number = isNumeric(value) ? Number(value) : NaN;
  if (Number.isInteger(number) && number >= min && number <= max) return number;
  const range = max < 2 ** 63 ? ` from ${min} to ${max}` : min > -(2 ** 63) ? ` of at least ${min}` : '';
  return wrongValue(name, `a whole number${range}`, value);
}

export function asInt32(name: string, value: unknown, min = -(2 ** 31)): number {
  return asInteger(name, value, min, 2 ** 31 - 1);
}

export function asText(name: string, value: unknown): string {
  return typeof value === 'string' ? value : wrongValue(name, 'text', value);
}

export function asArray(name: string, value: unknown): unknown[] {
  return Array.isArray(value) ? value : wrongValue(name, 'an array', value);
}

export function asObject(name: string, value: unknown): Document {
  return isObject(value) ? value : wrongValue(name, 'an object', value);
}

/** An object of named arguments. `fields` lists them with spaces between, and an optional one ends in `?`. */
export function asArguments(name: string, value: unknown, fields: string): Document {
  const given = asObject(name, value);
  const isRequired = Object.fromEntries(
    fields.split(' ').map((field) => [field.replace('?', ''), !field.endsWith('?')]),
  );
  for (const field of Object.keys(given)) lookUp(`argument of ${name}`, isRequired, field);
  for (const field in isRequired)
    if (isRequired[field] && given[field] === undefined) fail(`${name} needs "${field}".`);
  return given;
}

/** The name and operand of an object such as `{ $sum: 1 }`. */
export function asOperation(what: string, value: unknown): [name: string, operand: unknown] {
  const entries = Object.entries(asObject(what, value));
  return entries.length === 1
    ? entries[0]
    : fail(`${what} must hold one operator, but it has ${entries.length} fields.`);
}

export function hasOperator(value: unknown): value is Document {
  return isObject(value) && (Object.keys(value)[0]?.startsWith('$') ?? false);
}

/** Whether an expression has one value for all documents. */
export function isConstant(spec: unknown): boolean {
  if (typeof spec === 'string') return !spec.startsWith('$');
  if (Array.isArray(spec)) return spec.every(isConstant);
  if (!isObject(spec) || '$literal' in spec) return true;
  return !['$rand', '$getField', '$function'].some((name) => name in spec) && Object.values(spec).every(isConstant);
}
