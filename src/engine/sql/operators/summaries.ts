import { KindlingError } from '../../core/common/errors.ts';
import { arrayOf, DOUBLE, isNumeric, STRING } from '../../data/columns/data-types.ts';
import { defineRelational, type Environment } from '../analysis/analysis.ts';
import { Binder } from '../analysis/binder.ts';
import { explode, unpack } from '../analysis/generators.ts';
import { Grouping } from '../analysis/grouping.ts';
import { columnNamed, visibleAttributes, type Relation } from '../analysis/relation.ts';
import { addColumns } from '../analysis/select-list.ts';
import { itemOf, type SelectItem } from '../analysis/stars.ts';
import { tuple, apply, cast, castTo } from '../analysis/typing.ts';
import { constant, type Attribute, type Bound } from '../bound.ts';

// The operators that turn columns into rows.

/** Replaces each input row with one row for each of `rows`. The `kept` items are repeated in front. */
function stacked(
  input: Relation,
  kept: SelectItem[],
  rows: Bound[][],
  names: string[],
  environment: Environment,
): Relation {
  const binder = new Binder(environment, input);
  const [, row] = explode(binder, apply('array', rows.map(tuple)));
  const columns = addColumns(binder, [...kept, ...unpack(row, names)]);
  return { node: binder.node, columns, hidden: [] };
}

function statisticOf(grouping: Grouping, statistic: string, column: Attribute): Bound {
  if (['count', 'min', 'max'].includes(statistic)) return grouping.addCall({ name: statistic, args: [column] });
  if (statistic.endsWith('count_distinct')) return grouping.addCall({ name: 'count', args: [column], distinct: true });
  const number = isNumeric(column.type) ? column : cast(column, DOUBLE, true);
  if (!statistic.endsWith('%')) return grouping.addCall({ name: statistic, args: [number] });
  return grouping.addCall({ name: 'percentile_approx', args: [number, constant(parseFloat(statistic) / 100, DOUBLE)] });
}

/** A row for each statistic and, as in Spark, a column of text for each column of numbers or text. */
export const describe = defineRelational(
  'describe',
  1,
  ([input], { names, statistics }: { names: string[]; statistics: string[] }, environment) => {
    const chosen = visibleAttributes({
      columns: names.length > 0 ? names.map((name) => columnNamed(input.columns, name)) : input.columns,
    });
    const columns = chosen.filter(({ type }) => isNumeric(type) || type.kind === 'string');
    const grouping = new Grouping(environment.analysis);
    const lists = columns.map((column) =>
      apply(
        'array',
        statistics.map((statistic) => castTo(statisticOf(grouping, statistic, column), STRING)),
      ),
    );
    const binder = new Binder(environment, { ...input, node: grouping.over(input.node) });
    const [position, summary] = explode(binder, constant(statistics, arrayOf(STRING)));
    const items = columns.map(({ name }, i) => ({ name, value: apply('[]', [lists[i], position]) }));
    const described = addColumns(binder, [{ name: 'summary', value: summary }, ...items]);
    return { node: binder.node, columns: described, hidden: [] };
  },
);

interface UnpivotOptions {
  ids: string[];
  /** By default, all the other columns. */
  values?: string[];
  names: [variable: string, value: string];
}

export const unpivot = defineRelational(
  'unpivot',
  1,
  ([input], { ids, values, names }: UnpivotOptions, environment) => {
    const kept = ids.map((name) => columnNamed(input.columns, name));
    const melted =
      values?.map((name) => columnNamed(input.columns, name)) ??
      input.columns.filter((column) => !kept.includes(column));
    const texts = melted.filter(({ attribute }) => attribute.type.kind === 'string');
    const other = melted.find(({ attribute }) => !['string', 'null'].includes(attribute.type.kind));
    if (environment.followsSpark && texts.length > 0 && other) {
      throw new KindlingError(
        `unpivot puts its values in one column, but "${texts[0].name}" is text and "${other.name}" is not. Cast one.`,
        { condition: 'UNPIVOT_VALUE_DATA_TYPE_MISMATCH' },
      );
    }
    return stacked(
      input,
      kept.map(itemOf),
      melted.map(({ name, attribute }) => [constant(name, STRING), attribute]),
      names,
      environment,
    );
  },
);
