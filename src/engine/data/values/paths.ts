import { isPrivateKey, privateKeysOf } from './classes.ts';

const MAX_STEPS_SHOWN = 8;

/** How code would reach a property, such as `.name` or `[3]`. */
export function stepTo(key: PropertyKey): string {
  if (typeof key === 'symbol')
    return isPrivateKey(key) ? `.#${key.description!.split(' ')[0].slice(1)}` : `[${key.description}]`;
  if (/^[A-Za-z_$][\w$]*$/.test(String(key))) return `.${key}`;
  return /^\d+$/.test(String(key)) ? `[${key}]` : `[${JSON.stringify(key)}]`;
}

function* partsOf(value: object): Generator<[step: () => string, part: unknown]> {
  if (ArrayBuffer.isView(value)) return;
  if (value instanceof Map || value instanceof Set) {
    for (const [key, part] of value.entries()) {
      yield [() => '.keys()', key];
      yield [
        () => `.get(${typeof key === 'object' ? '…' : typeof key === 'string' ? JSON.stringify(key) : String(key)})`,
        part,
      ];
    }
  }
  for (const key of privateKeysOf(value)) yield [() => stepTo(key), Reflect.get(value, key)];
  for (const key of Reflect.ownKeys(value))
    yield [() => stepTo(key), Object.getOwnPropertyDescriptor(value, key)!.value];
}

/** The shortest way from `root` to `target`, such as `.rows[3]`. It searches, so it is for error messages only. */
export function pathTo(root: unknown, target: unknown): string | undefined {
  const reachedBy = new Map<unknown, { from: unknown; step: () => string } | undefined>([[root, undefined]]);
  for (const value of reachedBy.keys()) {
    if (reachedBy.has(target)) break;
    if (Object(value) !== value) continue;
    for (const [step, part] of partsOf(value as object)) {
      if ((typeof part === 'object' || part === target) && !reachedBy.has(part))
        reachedBy.set(part, { from: value, step });
    }
  }
  if (!reachedBy.has(target)) return undefined;
  const steps: string[] = [];
  for (let link = reachedBy.get(target); link; link = reachedBy.get(link.from)) steps.push(link.step());
  return steps.reverse().slice(0, MAX_STEPS_SHOWN).join('') + (steps.length > MAX_STEPS_SHOWN ? '…' : '');
}

/** Such as "a promise" or "an instance of RDD". */
export function describeKind(value: unknown): string {
  if (typeof value === 'function') return 'a function';
  if (typeof value === 'symbol') return 'a unique symbol';
  if (value instanceof Promise) return 'a promise';
  if (Symbol.iterator in (value as object) && 'next' in (value as object)) return 'an iterator';
  const name: unknown = Object.getPrototypeOf(value)?.constructor?.name;
  return name && name !== 'Object' ? `an instance of ${name as string}` : 'an object with a prototype of its own';
}

/** What to do about a value that cannot be copied, where its kind says. */
export function remedyFor(value: unknown): string | undefined {
  if (value instanceof Promise) return 'Await it in the cell first. A function that runs in tasks cannot be async.';
  if (typeof value === 'function') return 'To keep a function with a record, make it a method of a class.';
  if (typeof value === 'symbol') return 'Use a string, or Symbol.for.';
  return describeKind(value) === 'an iterator' ? 'Turn it into an array first.' : undefined;
}
