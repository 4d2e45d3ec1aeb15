import { asTexts } from '../../../api/dataframe/actions.ts';
import type { SplitOptions } from '../../../api/dataframe/arguments.ts';
import { Column } from '../../../api/dataframe/column/column.ts';
import { contentsOf, expressionOf, here } from '../../../api/dataframe/column/expressions.ts';
import { DataFrame } from '../../../api/dataframe/dataframe.ts';
import { planOf } from '../../../api/session/plan-handle.ts';
import { suggest } from '../../../engine/core/common/errors.ts';
import { takeCheckpoint } from '../../../engine/core/driver/checkpoint.ts';
import type { Plan } from '../../../engine/core/plan/plan.ts';
import { isNumeric } from '../../../engine/data/columns/data-types.ts';
import type { Schema } from '../../../engine/data/columns/types.ts';
import { usesOuterColumns } from '../../../engine/sql/analysis/outer-plans.ts';
import { findColumn, firstOriginOf, sameName } from '../../../engine/sql/analysis/relation.ts';
import { explainPlan, showRows } from '../../../engine/sql/operators/actions.ts';
import { countPartitions, inputFiles, semanticsOf } from '../../../engine/sql/operators/inspection.ts';
import { inSessionZone } from '../../../engine/sql/values/session-zone.ts';
import type { CallContext } from './context.ts';
import { FrameBuilder, type Own } from './frame-builder.ts';
import { FRAME_PARTS, FRAME_STEPS, SUBQUERIES } from './frame-steps.ts';
import { sessionCalls } from './sessions.ts';

type Steps = Record<string, (...args: unknown[]) => DataFrame>;

/** As in Spark, an alias shares the cache of what it names, so that `spark.table(name).cache()` serves SQL too. */
function cachedPart(frame: DataFrame): Plan {
  let plan: Plan = planOf(frame);
  while (plan.operator === 'alias') [plan] = plan.inputs;
  return plan;
}

/** What `DataFrame` and `SparkSession` are made of. */
export function frameCalls({ session }: CallContext): Record<string, unknown> {
  const builder = new FrameBuilder(session);
  const cached = new Set<WeakRef<Plan>>();
  const schemaOf = async (frame: DataFrame): Promise<Schema> => {
    const { columns, annotations } = await builder.shapeOf(frame);
    return columns.map(({ name, attribute: { id, type } }) => ({ name, type, annotations: annotations[id] }));
  };
  const columnsOf = async (frame: DataFrame): Promise<string[]> =>
    (await builder.shapeOf(frame)).columns.map(({ name }) => name);

  return {
    ...FRAME_PARTS,
    ...SUBQUERIES,
    ...sessionCalls(builder),
    columns: columnsOf,
    schema: schemaOf,

    firstNonNumeric: async (frame: DataFrame): Promise<string | undefined> =>
      (await schemaOf(frame)).find(({ type }) => !isNumeric(type))?.name,

    /** The parts of a plain column's name. */
    pathOf(column: Column): string[] | undefined {
      const { expression } = contentsOf(column);
      return expression.kind === 'column' ? expression.path : undefined;
    },

    randomSplit: (own: Own, frame: DataFrame, weights: number[], options: SplitOptions): DataFrame[] =>
      builder.asSpark(() => frame.randomSplit(weights, options), own),

    cache(frame: DataFrame): void {
      const plan = cachedPart(frame);
      if (!plan.cached) cached.add(new WeakRef(plan));
      session.cache(plan);
    },

    unpersist: (frame: DataFrame): void => session.unpersist(cachedPart(frame)),

    unpersistAll(): void {
      for (const plan of Array.from(cached, (reference) => reference.deref()))
        if (plan?.cached) session.unpersist(plan);
      cached.clear();
    },

    /** Calls a method of the DataFrame, which may be a path such as `na.drop`. */
    derive(own: Own, frame: DataFrame, method: string, args: unknown[]): Promise<DataFrame> {
      const [name, group] = method.split('.').reverse();
      const owner = (group ? Reflect.get(frame, group) : frame) as Steps;
      return builder.build(() => owner[name](...args), own);
    },

    step: (own: Own, frame: DataFrame, name: keyof typeof FRAME_STEPS, args: unknown[]): Promise<DataFrame> =>
      builder.build(() => (FRAME_STEPS as unknown as Steps)[name](frame, ...args), own),

    async column(frame: DataFrame, name: string): Promise<Column> {
      const column = frame.col(name);
      const reference = expressionOf(column);
      if (usesOuterColumns(planOf(frame))) return column;
      const shape = await builder.shapeOf(frame);
      const found = reference.kind === 'column' ? findColumn(shape, reference, false, true) : undefined;
      if (found?.fields.length !== 0) await builder.build(() => frame.select(name));
      const first = found && firstOriginOf(found.column);
      return reference.kind === 'column' ? new Column({ ...reference, firstOrigin: first?.plan }) : column;
    },

    allColumnsBut: (frame: DataFrame, except: string[]): Column =>
      new Column({ kind: 'star', qualifier: [], origin: planOf(frame).id, except, place: here() }),

    /** Spark passes over a name that no column has, which hides a slip of the pen. */
    async noteUnknown(frame: DataFrame, method: string, names: string[]): Promise<void> {
      if (usesOuterColumns(planOf(frame))) return;
      const known = await columnsOf(frame);
      for (const name of names.filter((given) => !known.some((other) => sameName(given, other))))
        session.notify(
          `${method} passed over "${name}", as Spark does, since there is no such column. ${suggest(name, known)}`,
        );
    },

    /** Spark cannot tell a column from its copy on a join's left side, and drops that copy. */
    async noteSharedColumn(frame: DataFrame, dropped: Column): Promise<void> {
      const reference = expressionOf(dropped);
      if (reference.kind !== 'column' || reference.origin === undefined || usesOuterColumns(planOf(frame))) return;
      const shape = await builder.shapeOf(frame);
      const column = findColumn(shape, reference, false, true)?.column;
      const leftmost = shape.columns.find(
        (other) => other.name === column?.name && firstOriginOf(other)?.plan === reference.firstOrigin,
      );
      if (leftmost && leftmost !== column)
        session.notify(
          `Both sides of a join have "${leftmost.name}" from one DataFrame. drop removed the one that you named, ` +
            `but Spark removes the left one. To mean the same in both, use aliases and drop(F.col('b.${leftmost.name}')).`,
        );
    },

    /** The names of the columns, and then the first rows. */
    texts(own: Own, frame: DataFrame, count: number): Promise<string[][]> {
      const { timeZone } = own?.settings ?? session.settings;
      return session.run(showRows([planOf(frame)], count), (table, heap) =>
        inSessionZone(timeZone, () => asTexts(table, heap)),
      );
    },

    async checkpoint(frame: DataFrame): Promise<DataFrame> {
      const plan = planOf(frame);
      const copy = await session.checkpoint(plan, { name: 'checkpoint' }, (id) => takeCheckpoint([plan], id!));
      return new DataFrame(session, copy.plan);
    },

    isCached: (frame: DataFrame): boolean => cachedPart(frame).cached,
    explain: async (frame: DataFrame): Promise<string> =>
      (await builder.lookUp(explainPlan([planOf(frame)], null))).text,
    partitionCount: (frame: DataFrame) => builder.lookUp(countPartitions([planOf(frame)], null)),
    inputFiles: (frame: DataFrame) => builder.lookUp(inputFiles([planOf(frame)], null)),
    semantics: (frame: DataFrame) => builder.lookUp(semanticsOf([planOf(frame)], null)),
  };
}
