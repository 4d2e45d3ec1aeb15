import { KindlingError } from '../../core/common/errors.ts';
import { cellSourceUrl } from '../../core/common/site.ts';
import { ShippedName, type AnyFunction } from './origin.ts';
import { assignmentMessage } from './capture-errors.ts';
import type { Shell } from './unit.ts';

/** Makes a function whose captured variables are set afterwards, which lets functions refer to each other. */
export type FunctionFactory = (parent: unknown) => [fn: AnyFunction, setCaptures: (values: unknown[]) => void];

function refuseAssignment(_target: object, name: string): never {
  throw new KindlingError(assignmentMessage(name));
}

const readOnly: object = new Proxy({}, { get: refuseAssignment, set: refuseAssignment });

/**
 * V8 shares type feedback between evaluations of equal text, so `label` goes into the text: each closure is then
 * optimised for its own data and helpers.
 */
export function compileFactory(
  { source, site, captures }: Shell & { kind: 'function' },
  label: string,
): FunctionFactory {
  const names = captures.join();
  const code =
    `'use strict';(${ShippedName.readOnly}) => (${ShippedName.parent}) => { ${names && `var ${names};`} return [` +
    `${'\n'.repeat((site?.line ?? 1) - 1)}${source}\n, ($kindling_values) => { [${names}] = $kindling_values }] }` +
    `\n// ${label}${site ? `\n//# sourceURL=${cellSourceUrl(site.cell)}` : ''}`;
  // Unlike `new Function`, an indirect `eval` adds no lines above the code.
  // oxlint-disable-next-line no-eval
  return ((0, eval)(code) as (readOnly: object) => FunctionFactory)(readOnly);
}
