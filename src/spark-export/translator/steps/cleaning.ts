// Missing values, summaries and unpivot.
import type { Plan } from '../../../engine/core/plan/plan.ts';
import { isFloating, isNumeric, sameType } from '../../../engine/data/columns/data-types.ts';
import type { Field } from '../../../engine/data/columns/types.ts';
import { sameName } from '../../../engine/sql/analysis/relation.ts';
import type * as missing from '../../../engine/sql/operators/missing-values.ts';
import type * as summaries from '../../../engine/sql/operators/summaries.ts';
import type { ExpressionOf } from '../../../engine/sql/syntax/ast.ts';
import { scalaCall, scalaLines, scalaSeq, scalaString } from '../../text/scala.ts';
import { columnPath, sqlName, sqlString, sqlType, sqlValue } from '../../text/sql.ts';
import { EXACT_ACCURACY } from '../sql/functions.ts';
import { scalaColumn, type RelationalNode, type RelationalStep } from './dataframe.ts';
import type { PlanOf } from './step.ts';

type Literal = ExpressionOf<'literal'>;

function fieldsNamed({ inputs }: Plan, { context }: RelationalNode, names: string[] | undefined): readonly Field[] {
  const schema = context.catalog.schemaOf(inputs[0]);
  return names?.map((wanted) => schema.find(({ name }) => sameName(name, wanted))!) ?? schema;
}

function fits({ type }: Literal, field: Field): boolean {
  return type.kind === field.type.kind || (isNumeric(type) && isNumeric(field.type));
}

function valueFor({ type }: Field, literal: Literal): string {
  const text = sqlValue(literal.value, literal.type);
  return sameType(type, literal.type) || type.kind === 'null' ? text : `CAST(${text} AS ${sqlType(type)})`;
}

function change({ name }: Field, value: string): string {
  return scalaCall('.withColumn', [scalaString(name), `expr(${scalaString(value)})`]);
}

function fill(field: Field, literal: Literal): string {
  const value = isFloating(field.type) ? `nanvl(${sqlName(field.name)}, NULL)` : sqlName(field.name);
  return change(field, `coalesce(${value}, ${valueFor(field, literal)})`);
}

/** Spark's own summary estimates its percentiles and `approx_count_distinct`. */
function statisticOf(statistic: string, { name, type }: Field): string {
  if (['count', 'min', 'max'].includes(statistic)) return `${statistic}(${sqlName(name)})`;
  if (statistic.endsWith('count_distinct')) return `count(DISTINCT ${sqlName(name)})`;
  const number = isNumeric(type) ? sqlName(name) : `TRY_CAST(${sqlName(name)} AS double)`;
  if (!statistic.endsWith('%')) return `${statistic}(${number})`;
  return `percentile_approx(${number}, ${parseFloat(statistic) / 100}D, ${EXACT_ACCURACY})`;
}

export const CLEANING_STEPS: Record<string, RelationalStep> = {
  'na.drop'({ options: { subset, minNonNulls } }: PlanOf<typeof missing.dropMissing>) {
    const names = subset ? [scalaSeq(subset.map((name) => scalaString(columnPath([name]))))] : [];
    return scalaCall('.na.drop', [...(minNonNulls === undefined ? [] : [String(minNonNulls)]), ...names]);
  },
  'na.fill'(plan: PlanOf<typeof missing.fillMissing>, node) {
    const { options } = plan;
    if ('byColumn' in options)
      return options.byColumn.map(({ name, value }) => fill(fieldsNamed(plan, node, [name])[0], value));
    const fields = fieldsNamed(plan, node, options.subset).filter((field) => fits(options.value, field));
    const { value, type } = options.value;
    // Spark's own method also copes with the columns of a join that share a name.
    if (!options.subset && type.kind === 'string') return `.na.fill(${scalaString(value as string)})`;
    if (!options.subset && isNumeric(type) && Number.isFinite(value)) return `.na.fill(${sqlValue(value, type)})`;
    return fields.map((field) => fill(field, options.value));
  },
  'na.replace'(plan: PlanOf<typeof missing.replaceValues>, node) {
    return fieldsNamed(plan, node, plan.options.subset).flatMap((field) => {
      const cases = plan.options.pairs
        .filter(({ from }) => fits(from, field))
        .map(({ from, to }) => `WHEN ${sqlValue(from.value, from.type)} THEN ${valueFor(field, to)}`);
      const name = sqlName(field.name);
      return cases.length > 0 ? change(field, `CASE ${name} ${cases.join(' ')} ELSE ${name} END`) : [];
    });
  },
  describe(plan: PlanOf<typeof summaries.describe>, node) {
    const { names, statistics } = plan.options;
    const fields = fieldsNamed(plan, node, names.length > 0 ? names : undefined).filter(
      ({ type }) => isNumeric(type) || type.kind === 'string',
    );
    if (!statistics.some((statistic) => statistic.endsWith('%') || statistic.startsWith('approx'))) {
      const chosen =
        names.length > 0
          ? [
              scalaCall(
                '.select',
                fields.map(({ name }) => scalaColumn(name)),
              ),
            ]
          : [];
      return [...chosen, scalaCall('.summary', statistics.map(scalaString))];
    }
    const rows = statistics.map((statistic) =>
      [sqlString(statistic), ...fields.map((field) => `string(${statisticOf(statistic, field)})`)].join(', '),
    );
    return [
      scalaCall('.selectExpr', [scalaLines(`stack(${rows.length},\n  ${rows.join(',\n  ')})`)]),
      scalaCall('.toDF', ['summary', ...fields.map(({ name }) => name)].map(scalaString)),
    ];
  },
  unpivot({ options: { ids, values, names } }: PlanOf<typeof summaries.unpivot>) {
    const lists = (values ? [ids, values] : [ids]).map(
      (list) => `Array[Column](${list.map((name) => scalaColumn(name)).join(', ')})`,
    );
    return scalaCall('.unpivot', [...lists, ...names.map(scalaString)]);
  },
};
