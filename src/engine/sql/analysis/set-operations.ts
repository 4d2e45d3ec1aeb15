import { isFloating, LONG, typeName } from '../../data/columns/data-types.ts';
import { constant, type Attribute } from '../bound.ts';
import { commonType } from '../functions/casts.ts';
import { extend, numberRows, type Logical } from '../logical.ts';
import type { SetOperator } from '../syntax/ast.ts';
import { errorAt, type Place } from '../syntax/place.ts';
import type { Environment } from './analysis.ts';
import { Binder } from './binder.ts';
import { distinctRows } from './grouping.ts';
import { newColumn, visibleAttributes, type Relation } from './relation.ts';
import { apply, castTo, checkOrderable } from './typing.ts';

interface Side {
  node: Logical;
  columns: Attribute[];
}

/** Casts the columns of both relations, by position, to their common types. */
function align(relations: Relation[], operator: SetOperator, environment: Environment, place?: Place): Side[] {
  const [left, right] = relations.map(visibleAttributes);
  if (left.length !== right.length) {
    throw errorAt(
      place,
      `Both sides of ${operator} need as many columns, but the first has ${left.length} and the second has ${right.length}.`,
      { condition: 'NUM_COLUMNS_MISMATCH' },
    );
  }
  const types = left.map(({ name, type }, i) => {
    const common = commonType([type, right[i].type]);
    if (common) return common;
    throw errorAt(
      place,
      `Column ${i + 1} of ${operator} ("${name}") is ${typeName(type)} on one side and ${typeName(right[i].type)} on the other. Cast one.`,
      { condition: 'INCOMPATIBLE_COLUMN_TYPE' },
    );
  });
  return relations.map((relation) => {
    const binder = new Binder(environment, relation);
    const columns = visibleAttributes(relation).map((column, i) => {
      const value = castTo(column, types[i], place);
      // Rows that are matched are grouped in Spark, which turns -0.0 into 0.0, as adding zero does.
      const normalizes = operator !== 'union' && isFloating(types[i]);
      return binder.materialise(normalizes ? apply('+', [value, constant(0, types[i])]) : value, column.name);
    });
    return { node: binder.node, columns };
  });
}

/** Numbers the copies of each row, so that equal rows of two sides can be paired off. */
function numberCopies({ node, columns }: Side, { analysis }: Environment): Side {
  const attribute = analysis.newAttribute('copy', LONG);
  return { node: numberRows(node, attribute, columns, []), columns: [...columns, attribute] };
}

export function combine(
  relations: Relation[],
  { operator, all, place }: { operator: SetOperator; all: boolean; place?: Place },
  environment: Environment,
): Relation {
  const sides = align(relations, operator, environment, place);
  const named = (node: Logical, columns: Attribute[]): Relation => ({
    node: all ? node : distinctRows(node, columns),
    columns: relations[0].columns.map((column, i) => ({ ...column, ...newColumn(columns[i], column.name) })),
    hidden: [],
  });
  if (operator === 'union') {
    const columns = sides[0].columns.map(({ name, type }) => environment.analysis.newAttribute(name, type));
    return named({ kind: 'union', inputs: sides, columns }, columns);
  }
  for (const column of sides[0].columns) checkOrderable(column, place);
  const [left, right] = all ? sides.map((side) => numberCopies(side, environment)) : sides;
  const conditions = left.columns.map((column, i) => apply('<=>', [column, right.columns[i]], place));
  return named(
    { kind: 'join', type: operator === 'intersect' ? 'semi' : 'anti', left: left.node, right: right.node, conditions },
    sides[0].columns,
  );
}

/** In a correlated subquery, the domain's columns take part as further columns of both sides. */
export function combineCorrelated(
  relations: Relation[],
  operation: Parameters<typeof combine>[1],
  environment: Environment,
): Relation {
  const outerColumns = environment.outer!.columns;
  // Both sides have the domain's attributes, so each gets new ones.
  const sides = relations.map((relation): Relation => {
    const computed = [...visibleAttributes(relation), ...outerColumns].map((column) => ({
      attribute: environment.analysis.newAttribute(column.name, column.type),
      expression: column,
    }));
    const columns = computed.map(({ attribute }) => newColumn(attribute));
    return { node: { kind: 'project', child: relation.node, kept: [], computed }, columns, hidden: [] };
  });
  const { node, columns } = combine(sides, operation, environment);
  const own = columns.slice(0, -outerColumns.length);
  const restored = outerColumns.map((attribute, i) => ({ attribute, expression: columns[own.length + i].attribute }));
  return { node: extend(node, restored), columns: own, hidden: [] };
}
