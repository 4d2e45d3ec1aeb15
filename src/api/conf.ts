import { checkArgument, is } from '../engine/core/common/options.ts';
import type { Session } from './session/session.ts';
import { SETTINGS } from './session/settings.ts';

/** `spark.conf`: the session's settings. A change holds for the rest of the cell, and for the cells below. */
export class RuntimeConfig {
  readonly #session: Session;

  constructor(session: Session) {
    this.#session = session;
  }

  /** Changes a setting, as in `set('spark.sql.session.timeZone', 'Europe/Paris')`. */
  set(key: string, value: string | number | boolean): void {
    checkArgument('The name of a setting', key, is.text);
    const text = typeof value === 'number' || typeof value === 'boolean' ? String(value) : value;
    checkArgument(`The value of ${key}`, text, is.text);
    this.#session.settings.set(key, text);
  }

  /** A setting's value. `fallback` is given for a name that is no setting. */
  get(key: string, fallback?: string): string {
    checkArgument('The name of a setting', key, is.text);
    return fallback === undefined || SETTINGS.has(key) ? this.#session.settings.get(key) : fallback;
  }

  /** Gives a setting its default again. */
  unset(key: string): void {
    checkArgument('The name of a setting', key, is.text);
    this.#session.settings.unset(key);
  }
}
