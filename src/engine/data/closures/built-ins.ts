import type { Effect } from './unit.ts';

/** The globals that every thread has, and that a function may hold under another name or be given directly. */
const GLOBALS = `Object Array String Number Boolean BigInt Symbol Math JSON Reflect Date RegExp Map Set WeakMap WeakSet
  Promise Error TypeError RangeError SyntaxError ReferenceError EvalError URIError ArrayBuffer DataView Int8Array
  Uint8Array Uint8ClampedArray Int16Array Uint16Array Int32Array Uint32Array Float32Array Float64Array BigInt64Array
  BigUint64Array Intl URL URLSearchParams TextEncoder TextDecoder parseInt parseFloat isNaN isFinite encodeURI decodeURI
  encodeURIComponent decodeURIComponent atob btoa structuredClone`;

let pathsByValue: Map<unknown, string> | undefined;

function addPaths(paths: Map<unknown, string>, holder: object, path: string): void {
  if (!paths.has(holder)) paths.set(holder, path);
  for (const [key, { value }] of Object.entries(Object.getOwnPropertyDescriptors(holder))) {
    if (key === 'prototype' && value) addPaths(paths, value as object, `${path}.prototype`);
    else if (typeof value === 'function' && !paths.has(value)) paths.set(value, `${path}.${key}`);
  }
}

function listBuiltIns(): Map<unknown, string> {
  const paths = new Map<unknown, string>();
  for (const name of GLOBALS.split(/\s+/)) addPaths(paths, Reflect.get(globalThis, name) as object, name);
  return paths;
}

/** Such as "Math.min", if the value is a part of JavaScript itself. */
export function builtInPath(value: object): string | undefined {
  // The notebook replaces the console's methods, so they are looked up afresh.
  if (value === console) return 'console';
  const method = typeof value === 'function' && Object.keys(console).find((key) => Reflect.get(console, key) === value);
  return method ? `console.${method}` : (pathsByValue ??= listBuiltIns()).get(value);
}

export function effectOfBuiltIn(path: string): Effect | undefined {
  if (path === 'Math' || path === 'Math.random') return 'random';
  return path.startsWith('console') ? 'console' : undefined;
}

const READS_CLOCK =
  /\b(?:(?:Date|performance|Temporal)\s*\.\s*[nN]ow\b|Date\s*\(\s*\)|new\s+Date\b\s*(?![\s(])|crypto\s*\.)/;

/** Whether a function's text asks for the time, or for randomness that has no seed. A false alarm only costs a rerun. */
export function readsClock(source: string): boolean {
  return READS_CLOCK.test(source);
}

export function builtInAt(globals: object, path: string): unknown {
  return path.split('.').reduce((holder, key) => Reflect.get(holder, key) as object, globals);
}
