import { inspect } from 'node-inspect-extracted';
import { toOutput, type Displayable, type Output } from '../../api/outputs/output.ts';
import { arrayTable } from './array-table.ts';

export function isDisplayable(value: unknown): value is Displayable {
  return typeof (value as Partial<Displayable> | null | undefined)?.[toOutput] === 'function';
}

/** How a value is shown. It is read now, unless it is a promise or needs a job, so later changes to it do not show. */
export function present(value: unknown): Output | Promise<Output> {
  if (value instanceof Promise) return value.then(present);
  if (isDisplayable(value)) return value[toOutput]();
  if (typeof value === 'string' && value !== '') return { kind: 'value', text: value };
  return arrayTable(value) ?? { kind: 'value', text: inspect(value, { depth: 4 }) };
}
