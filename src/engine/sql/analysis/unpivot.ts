import { STRING, typeName } from '../../data/columns/data-types.ts';
import { boundText, constant, type Bound } from '../bound.ts';
import { commonType } from '../functions/casts.ts';
import { filter } from '../logical.ts';
import type { ExpressionOf, QueryOf } from '../syntax/ast.ts';
import { expressionText } from '../syntax/expression-text.ts';
import { errorAt, type Place } from '../syntax/place.ts';
import type { Environment } from './analysis.ts';
import { Binder } from './binder.ts';
import { explode, unpack } from './generators.ts';
import { findColumn, type Relation } from './relation.ts';
import { addColumns } from './select-list.ts';
import { itemOf } from './stars.ts';
import { apply, tuple } from './typing.ts';

/** Unlike a union, UNPIVOT does not cast text to another type. */
function checkAlike(values: Bound[], place: Place | undefined): void {
  const typed = values.filter(({ type }) => type.kind !== 'null');
  const isAlike = ({ type }: Bound): boolean =>
    (type.kind === 'string') === (typed[0].type.kind === 'string') && commonType([typed[0].type, type]) !== undefined;
  const other = typed.find((value) => !isAlike(value));
  if (!other) return;
  const [a, b] = [typed[0], other].map((value) => `${boundText(value)} (${typeName(value.type)})`);
  throw errorAt(place, `UNPIVOT cannot put ${a} and ${b} in one column. Cast them to one type first.`);
}

export async function analyseUnpivot(
  input: Relation,
  { groups, labelName, valueNames, keepsNulls, place }: QueryOf<'unpivot'>,
  environment: Environment,
): Promise<Relation> {
  const binder = new Binder(environment, input, { clause: 'UNPIVOT' });
  const rows: Bound[][] = [];
  for (const { columns, label = columns.map(expressionText).join('_') } of groups)
    rows.push([constant(label, STRING), ...(await binder.bindAll(columns))]);
  for (const i of valueNames.keys())
    checkAlike(
      rows.map((row) => row[i + 1]),
      place,
    );
  const references = groups.flatMap(({ columns }) => columns as ExpressionOf<'column'>[]);
  const used = new Set(references.map((reference) => findColumn(input, reference, false)?.column));
  const kept = input.columns.filter((column) => !used.has(column)).map(itemOf);
  const [, row] = explode(binder, apply('array', rows.map(tuple), place));
  const columns = addColumns(binder, [...kept, ...unpack(row, [labelName, ...valueNames])]);
  const hasValue = columns
    .slice(kept.length + 1)
    .map(({ attribute }) => apply('isnotnull', [attribute]))
    .reduce((a, b) => apply('or', [a, b]));
  return { node: filter(binder.node, keepsNulls ? [] : [hasValue]), columns, hidden: [] };
}
