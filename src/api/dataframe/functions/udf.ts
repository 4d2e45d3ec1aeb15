import type { AnyFunction } from '../../../engine/data/closures/closure.ts';
import type { UdfDefinition } from '../../../engine/sql/syntax/ast.ts';
import { parseTypeText } from '../../../engine/sql/syntax/parse.ts';
import { Column } from '../column/column.ts';
import { argumentOf, here } from '../column/expressions.ts';
import type { ColumnOrNumber } from './parameters.ts';

/** What each result of `F.udf` was made of, since it may be registered in turn. */
const definitions = new WeakMap<object, UdfDefinition>();

export function definitionOf(fn: AnyFunction, type: string | undefined): UdfDefinition {
  const definition = definitions.get(fn) ?? { name: fn.name || 'udf', closure: fn };
  return type === undefined ? definition : { ...definition, returns: parseTypeText(type) };
}

export function columnFunctionOf(definition: UdfDefinition): (...columns: ColumnOrNumber[]) => Column {
  const ofColumns = (...columns: ColumnOrNumber[]): Column =>
    new Column({ kind: 'udf', ...definition, args: columns.map(argumentOf), place: here() });
  definitions.set(ofColumns, definition);
  return ofColumns;
}
