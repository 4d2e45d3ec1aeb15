import { DataFrame } from '../../../api/dataframe/dataframe.ts';
import { planOf } from '../../../api/session/plan-handle.ts';
import type { Session } from '../../../api/session/session.ts';
import type { Plan } from '../../../engine/core/plan/plan.ts';
import type { Schema, Table } from '../../../engine/data/columns/types.ts';
import { schemaOf } from '../../../engine/sql/operators/actions.ts';
import { dayOfTimestamp } from '../../../engine/sql/values/calendar.ts';
import { dateText } from '../../../engine/sql/values/date-text.ts';
import { toClock, zoneNamed } from '../../../engine/sql/values/zones.ts';
import {
  badOption,
  OPTION_READERS,
  takeOptions,
  type SparkFormat,
  type SparkOptions,
} from '../../../io/files/spark/options.ts';
import { parseStrings, readLikeSpark, type SparkRead } from '../../../io/files/spark/read.ts';
import type { Reading } from '../../../io/files/spark/reading.ts';

function encodingOf(caller: string, name: string | undefined): string | undefined {
  try {
    return name && new TextDecoder(name.replace(/^latin-1$/i, 'latin1')).encoding;
  } catch {
    throw badOption(caller, 'encoding', "the name of an encoding, such as 'windows-1252' or 'UTF-16'", name!);
  }
}

export function readerCalls(session: Session): Record<string, unknown> {
  const columnsOf = (plan: Plan<Table>): Promise<Schema> => session.run({ ...schemaOf([plan], null), isLookUp: true });

  function readingOf(format: SparkFormat, options: SparkOptions): Reading {
    OPTION_READERS[format](options);
    const { timeZone } = session.settings;
    const zone = zoneNamed(takeOptions(options, 'timeZone')[0].timeZone ?? timeZone);
    const today = dateText(dayOfTimestamp(toClock(Date.now() * 1000, zone)));
    return { options, timeZone, today: format === 'csv' ? today : undefined };
  }

  // Both make their plans before anything is awaited, since only then is the cell's line known.
  return {
    /** As in Spark, the files are looked for, and the columns of CSV and JSON are fixed, by this call. */
    async read(format: SparkFormat, name: string, given: SparkOptions, schema: Schema | null): Promise<DataFrame> {
      const caller = `spark.read.${format}`;
      const [taken, options] = takeOptions(
        given,
        'pathGlobFilter',
        'recursiveFileLookup',
        'basePath',
        'encoding',
        'charset',
      );
      const { pathGlobFilter, recursiveFileLookup: recurses = 'false', basePath, charset, encoding = charset } = taken;
      if (!/^(true|false)$/i.test(recurses)) throw badOption(caller, 'recursiveFileLookup', 'true or false', recurses);
      const settings = {
        pathGlobFilter,
        recursiveFileLookup: recurses.toLowerCase() === 'true',
        basePath,
        encoding: format === 'parquet' ? undefined : encodingOf(caller, encoding),
      };
      const read: SparkRead = { ...readingOf(format, options), name, format, settings, schema: schema ?? undefined };
      const plan = readLikeSpark([], read);
      const infers = !schema && (format === 'csv' || format === 'json');
      const found = await columnsOf(infers ? readLikeSpark([], { ...read, isInferring: true }) : plan);
      // Under the dial there may be only the sample's version.
      const opened = await session.engine.manager.openFile(name).catch(() => undefined);
      const listed = opened?.parts && { name, files: opened.parts.map(({ $fingerprint }) => $fingerprint) };
      return new DataFrame(session, { ...plan, options: { ...read, listed, inferred: infers ? found : undefined } });
    },

    async parse(format: 'csv' | 'json', strings: DataFrame, options: SparkOptions, schema: Schema | null) {
      const read = { ...readingOf(format, options), format, schema: schema ?? undefined };
      const [inferring, plan] = [parseStrings([planOf(strings)], read), parseStrings([planOf(strings)], read)];
      return new DataFrame(
        session,
        schema ? plan : { ...plan, options: { ...read, schema: await columnsOf(inferring) } },
      );
    },
  };
}
