import type { TaskContext } from '../../core/executor/task.ts';
import { decodeValue, encodeValue } from '../../data/values/index.ts';

/** Deeper than this a value may be a cycle, which only the codec can follow. */
const MAX_DEPTH = 3;

/** A copy that shares nothing which a user's function could change. */
export function copyValue(task: TaskContext, value: unknown, depth = 0): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const prototype: unknown = depth < MAX_DEPTH && Object.getPrototypeOf(value);
  const copy = (part: unknown): unknown => copyValue(task, part, depth + 1);
  if (prototype === Array.prototype) return (value as unknown[]).map(copy);
  if (prototype === Set.prototype) return new Set(Array.from(value as Set<unknown>, copy));
  if (prototype === Map.prototype) {
    return new Map(Array.from(value as Map<unknown, unknown>, ([key, part]) => [copy(key), copy(part)]));
  }
  if (prototype !== Object.prototype) return decodeValue(encodeValue(value), task);
  const fields: Record<string, unknown> = { ...value };
  for (const name in fields) if (typeof fields[name] === 'object') fields[name] = copy(fields[name]);
  return fields;
}
