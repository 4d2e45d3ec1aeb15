import { KindlingError, suggest } from '../../engine/core/common/errors.ts';
import { DEFAULT_RECURSION_ROWS } from '../../engine/sql/syntax/ast.ts';
import { UTC, zoneNamed } from '../../engine/sql/values/zones.ts';

export const TIME_ZONE = 'spark.sql.session.timeZone';
const PARTITION_OVERWRITE = 'spark.sql.sources.partitionOverwriteMode';
const RECURSION_LEVELS = 'spark.sql.cteRecursionLevelLimit';
const RECURSION_ROWS = 'spark.sql.cteRecursionRowLimit';

interface Setting {
  initial: string;
  /** Throws for a value that the setting cannot have. */
  check(value: string): unknown;
}

function parseLimit(value: string): number {
  if (/^(\d+|-1)$/.test(value)) return value === '-1' ? Infinity : Number(value);
  throw new KindlingError(`A limit on recursion is a whole number, or -1 for none, but this is "${value}".`);
}

function isDynamic(value: string): boolean {
  if (/^(static|dynamic)$/i.test(value)) return value.toLowerCase() === 'dynamic';
  throw new KindlingError(`partitionOverwriteMode is "static" or "dynamic", but this is "${value}".`);
}

export const SETTINGS: ReadonlyMap<string, Setting> = new Map<string, Setting>([
  [RECURSION_LEVELS, { initial: '100', check: parseLimit }],
  [RECURSION_ROWS, { initial: String(DEFAULT_RECURSION_ROWS), check: parseLimit }],
  [TIME_ZONE, { initial: UTC.id, check: zoneNamed }],
  [PARTITION_OVERWRITE, { initial: 'STATIC', check: isDynamic }],
]);

function settingNamed(key: string): Setting {
  const setting = SETTINGS.get(key);
  if (setting) return setting;
  throw new KindlingError(
    `The setting "${key}" is not supported. ${suggest(key, [...SETTINGS.keys()])} For the cluster's settings, use spark.configure.`,
  );
}

/** The session's settings, as `spark.conf` and SET see them. */
export class Settings {
  /** `values` holds those that have been set. */
  constructor(readonly values = new Map<string, string>()) {}

  get timeZone(): string {
    return this.get(TIME_ZONE);
  }

  get overwritesDynamically(): boolean {
    return isDynamic(this.get(PARTITION_OVERWRITE));
  }

  get recursionLimits(): { maxLevels: number; maxRows: number } {
    return { maxLevels: parseLimit(this.get(RECURSION_LEVELS)), maxRows: parseLimit(this.get(RECURSION_ROWS)) };
  }

  get(key: string): string {
    const { initial } = settingNamed(key);
    return this.values.get(key) ?? initial;
  }

  set(key: string, value: string): void {
    settingNamed(key).check(value);
    this.values.set(key, value);
  }

  unset(key: string): void {
    settingNamed(key);
    this.values.delete(key);
  }
}
