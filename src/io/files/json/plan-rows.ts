import { isIdColumn } from '../../../engine/data/columns/column-roles.ts';
import { isNested, sameType, STRING } from '../../../engine/data/columns/data-types.ts';
import { MAX_INFERRED_FIELDS } from '../../../engine/data/columns/infer-type.ts';
import type { DataType, Field } from '../../../engine/data/columns/types.ts';
import { fileError } from '../input/errors.ts';
import type { ReadSettings } from '../rows/read-options.ts';
import { uniqueColumnNames, type Purpose } from '../rows/roles.ts';
import { planTypedRows, type TypedPlan } from '../rows/typed-rows.ts';
import { typeOfShape, withTextLeaves, type Shape } from './shape.ts';

const READ_FROM_TEXT = ['string', 'binary', 'decimal', 'timestamp_ntz'];

/** A double would round a decimal's digits, and a timestamp would lose its written time. */
function decodeAs(inferred: DataType, wanted: DataType): DataType {
  const isOwn = isNested(wanted) && sameType(inferred, wanted);
  return !isOwn && (isNested(wanted) || READ_FROM_TEXT.includes(wanted.kind)) ? withTextLeaves(wanted) : inferred;
}

/** A number with a fraction is kept as written where it is an id, or where the schema asks for text. */
export function planRows(
  shapes: Map<string, Shape>,
  purpose: Purpose,
  settings: ReadSettings,
): { plan: TypedPlan; names: string[] } {
  const names = uniqueColumnNames([...shapes.keys()]);
  const schema = Array.from(shapes.values(), (shape, i): Field => ({ name: names[i], type: typeOfShape(shape) }));
  const plan = planTypedRows(schema, purpose, settings, decodeAs);
  const columns = plan.columns.map((column) => {
    const isId = !column.role && isIdColumn(column.name, names);
    const isInexactId = isId && !column.isDeclared && ['double', 'date', 'timestamp'].includes(column.type.kind);
    return isInexactId ? { ...column, type: STRING, sourceType: STRING } : column;
  });
  return { plan: { ...plan, columns }, names };
}

/** What each column holds, given the shape of all the records. */
export function columnShapes(name: string, shape: Shape, purpose: Purpose, settings: ReadSettings): Map<string, Shape> {
  const shapes = shape.fields ?? new Map<string, Shape>();
  if (shapes.size > MAX_INFERRED_FIELDS)
    throw fileError(
      name,
      `its records have more than the limit of ${MAX_INFERRED_FIELDS} different names. Save it as an array of records with the same names.`,
    );
  // JSON may omit nulls, so a declared column need not occur.
  for (const field of settings.schema?.isComplete ? settings.schema.fields : [])
    if (!shapes.has(field.name)) shapes.set(field.name, { kinds: 0 });
  if (shapes.size === 0 && purpose !== 'table')
    throw fileError(name, `the file has no ${purpose}. Check that it was saved in full.`);
  return shapes;
}
