import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, expect, test } from 'vitest';
import type { TableOutput } from '../../../src/api/outputs/output.ts';
import { render } from '../../../src/notebook/output-text.ts';
import { toInstant, toLocal, zoneNamed } from '../../../src/engine/sql/values/zones.ts';
import { useNotebook } from '../../support/notebook.ts';
import { useSpark } from '../../support/spark.ts';

const { spark, F, addFile, folder, printed } = useSpark({ executors: 1 });
const notebook = useNotebook({ executors: 1 });

const TIME_ZONE = 'spark.sql.session.timeZone';
const NOON = new Date('2024-07-01T12:00:00Z');

afterEach(() => spark.conf.unset(TIME_ZONE));

test.each(['America/New_York', 'Africa/Casablanca', 'Australia/Lord_Howe'])(
  "the clock of %s is Intl's, and leads back to the instant or to its earlier twin",
  (timeZone) => {
    const [zone, format] = [
      zoneNamed(timeZone),
      new Intl.DateTimeFormat('sv', { timeZone, dateStyle: 'short', timeStyle: 'medium' }),
    ];
    const seconds = fc.oneof(fc.integer({ min: 0, max: 2e9 }), fc.integer({ min: -1e10, max: 1e11 }));
    fc.assert(
      fc.property(seconds, (second) => {
        const instant = Math.abs(second) < 9e9 ? second * 1e6 : BigInt(second) * 1_000_000n;
        const local = toLocal(instant, zone);
        expect(new Date(Number(BigInt(local) / 1000n))).toEqual(
          new Date(`${format.format(second * 1000).replace(' ', 'T')}Z`),
        );
        expect(toInstant(local, zone, zone.offsetAt(instant))).toBe(instant);
        expect(toInstant(local, zone) <= instant).toBe(true);
      }),
      { seed: 1 },
    );
  },
);

test('a DataFrame keeps the zone in which it was defined, and no result is reused in another', async () => {
  const times = spark.createDataFrame([{ at: NOON }]).cache();
  const hours = () => times.select('at', F.hour('at').as('hour'));
  expect(await hours().cache().first()).toEqual({ at: NOON, hour: 12 });
  spark.conf.set(TIME_ZONE, 'Asia/Tokyo');
  const inTokyo = hours();
  spark.sql("SET TIME ZONE INTERVAL '-03:30' HOUR TO MINUTE");
  expect(spark.conf.get(TIME_ZONE)).toBe('-03:30');
  expect(await inTokyo.withColumn('here', F.hour('at')).first()).toEqual({ at: NOON, hour: 21, here: 8 });
  await inTokyo.show();
  expect(printed.at(-1)).toContain('|2024-07-01 08:30:00|  21|');
  expect(await times.groupBy().pivot('at').count().columns()).toEqual(['2024-07-01 08:30:00']);
});

test('an unknown zone or setting is refused, and changes nothing', () => {
  expect(() => spark.conf.set(TIME_ZONE, 'Paris')).toThrow("'Paris' is not a time zone");
  expect(() => spark.sql("SET TIME ZONE '+19:00'")).toThrow("'+19:00' is not a time zone");
  expect(() => spark.conf.set('spark.sql.session.timezone', 'UTC')).toThrow(`Did you mean "${TIME_ZONE}"?`);
  expect(spark.conf.get(TIME_ZONE)).toBe('UTC');
});

test('times in files are in the zone unless they name one, and are written with their offset', async () => {
  spark.conf.set(TIME_ZONE, 'Europe/Paris');
  const texts = ['2024-07-01 14:00:00', '2024-07-01T12:00:00Z', '2024-07-01 13:00:00+01:00', '2024-07-01 14:00:00'];
  const csv = spark.read.csv(addFile('times.csv', `at\n${texts.join('\n')}\n`));
  const json = spark.read.json(addFile('times.json', texts.map((at) => JSON.stringify({ p: { at } })).join('\n')));
  expect(await csv.union(json.select('p.at')).distinct().collect()).toEqual([{ at: NOON }]);
  await csv.limit(1).write.csv('out.csv');
  expect(readFileSync(join(folder, 'out.csv'), 'utf8')).toBe('at\n2024-07-01T14:00:00.000+02:00\n');
});

test('the zone holds for the cells below, whose tables show it and go stale with it', async () => {
  const source = "spark.sql(`SELECT TIMESTAMP '2024-07-01 12:00:00Z' at, array(INTERVAL 2 DAYS) wait`)";
  const [above, setter, below, plain] = await notebook.run(
    source,
    `spark.conf.set('${TIME_ZONE}', 'Asia/Tokyo')`,
    source,
    '1',
  );
  const tableOf = ({ id }) => notebook.result(id).outputs[0];
  const rowsAt = (time: string) => [[new Date(`2024-07-01T${time}Z`), ["INTERVAL '2' DAY"]]];
  expect(tableOf(below)).toMatchObject({ rows: rowsAt('21:00') });
  expect(render(tableOf(below) as TableOutput)).toContain('2024-07-01T21:00:00 ');
  expect(await notebook.runner.ask(tableOf(below), 'rows', { start: 0, count: 1 })).toEqual(rowsAt('21:00'));
  expect(await notebook.runner.ask(tableOf(below), 'summary', { column: 0 })).toMatchObject({
    range: { min: rowsAt('21:00')[0][0] },
  });

  notebook.edit(setter.id, "spark.sql(`SET TIME ZONE 'America/Lima'`)");
  await notebook.runner.run(below.id);
  expect(tableOf(below)).toMatchObject({ rows: rowsAt('07:00') });
  await notebook.runner.run(above.id);
  expect(tableOf(above)).toMatchObject({ rows: rowsAt('12:00') });
  notebook.remove(setter.id);
  expect([above, below, plain].map(({ id }) => notebook.result(id).stale)).toEqual([false, true, false]);
});
