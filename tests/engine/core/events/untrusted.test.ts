import { expect, test } from 'vitest';
import { checkedEvents } from '../../../../src/engine/core/events/untrusted.ts';
import { useSpark } from '../../../support/spark.ts';

const { sc, spark, session } = useSpark();

test('malformed events are dropped, and the rest keep only their own fields', () => {
  const added = { type: 'executor-added', executor: 1, time: 0 };
  const malformed = [null, { ...added, type: 'constructor' }, { ...added, executor: {} }, { ...added, time: NaN }];
  expect(checkedEvents([...malformed, { ...added, extra: 1 }])).toEqual([added]);
  expect(checkedEvents('text')).toEqual([]);
});

test.each(['client', 'local'])('a job with a malformed origin stays out of the log in %s mode', async (mode) => {
  await spark.configure({ mode });
  const before = (await spark.jobs()).length;
  for (const cell of [{ not: 'text' }, 'sound']) {
    session.enterCell({ cell }, '');
    await sc.range(1).count();
  }
  expect((await spark.jobs()).slice(before).map(({ origin }) => origin.cell)).toEqual(['sound']);
});
