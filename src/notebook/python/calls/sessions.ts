import { defineView, findTable } from '../../../api/dataframe/catalog.ts';
import { DataFrame } from '../../../api/dataframe/dataframe.ts';
import { planOf } from '../../../api/session/plan-handle.ts';
import { Settings } from '../../../api/session/settings.ts';
import { LISTED_FUNCTIONS } from '../../../engine/sql/analysis/function-table.ts';
import { GLOBAL_VIEWS } from '../../../engine/sql/syntax/ast.ts';
import { matchesPattern } from '../../../engine/sql/syntax/name-pattern.ts';
import { parseTableName } from '../../../engine/sql/syntax/parse.ts';
import { savedNames } from '../../../io/tables/operators/catalog.ts';
import { Reference } from '../bridge/wire.ts';
import type { FrameBuilder, Own } from './frame-builder.ts';
import { getSetting, isModifiable, setSetting } from './spark-settings.ts';
import { runSqlAtOnce, viewNames, type SqlRequest } from './sql-statements.ts';

/** What `SparkSession`, its catalogue and its settings are made of. */
export function sessionCalls(builder: FrameBuilder): Record<string, unknown> {
  const { session } = builder;
  const settingsOf = (own: Own): Settings => own?.settings ?? session.settings;
  return {
    sql: (request: SqlRequest) => runSqlAtOnce(builder, request),
    newSession: () => new Reference({ views: new Map(), settings: new Settings() } satisfies Own),

    /** `name` is as SQL writes it. */
    table(own: Own, name: string): Promise<DataFrame> {
      const reference = parseTableName(name);
      const shortName = reference.name.replace(GLOBAL_VIEWS, '');
      return builder.build(() => new DataFrame(session, findTable(session, reference)).alias(shortName), own);
    },

    /** Forgets the views, functions and settings, as the end of a Spark application does. */
    endSession(): void {
      for (const map of [session.views, session.functions, session.settings.values])
        for (const [name] of Array.from(map.entries() as Iterable<[string, unknown]>)) map.delete(name);
    },

    catalog: {
      defineView: (own: Own, name: string, frame: DataFrame, replaces: boolean): void =>
        builder.asSpark(() => defineView(session, name, planOf(frame), replaces), own),
      dropView: (own: Own, name: string): boolean =>
        builder.asSpark(() => session.views.has(name.toLowerCase()) && session.views.delete(name.toLowerCase()), own),
      views: (own: Own, areGlobal: boolean): string[] => viewNames(builder, own, areGlobal),
      tables: async (): Promise<string[]> => (await builder.lookUp(savedNames([], null))).toSorted(),
      isCached: (own: Own, name: string): boolean => builder.asSpark(() => findTable(session, { name }).cached, own),
      builtInFunctions: (): [string, string | undefined][] =>
        Array.from(LISTED_FUNCTIONS, ([name, { description }]) => [name, description]),
      registeredFunctions: (): string[] => Array.from(session.functions.entries(), ([name]) => name),
      matching: (names: string[], pattern: string): string[] => names.filter((name) => matchesPattern(name, pattern)),
    },

    settings: {
      get: (own: Own, key: string): string | null => getSetting(settingsOf(own), key),
      set: (own: Own, key: string, value: string): void => setSetting(settingsOf(own), key, value),
      unset: (own: Own, key: string): void => void settingsOf(own).values.delete(key),
      all: (own: Own): [string, string][] => [...settingsOf(own).values.entries()],
      isModifiable,
    },
  };
}
