import { App, expect, test } from './support/app.ts';

test.describe('a model outlives its file and the cluster', () => {
  for (const [name, host, modes] of [
    ['in every mode', '127.0.0.1', ['local', 'cluster', 'client']],
    ['on one thread', 'classroom.test', ['local']],
  ] as const) {
    test(name, async ({ page, server }) => {
      const app = new App(page);
      await app.visit(server.url.replace('127.0.0.1', host));
      await app.openCells(
        `const [train, test] = spark.read.ratings('samples/movielens/ratings.csv').randomSplit([4, 1], { seed: 1 })
         await train.write.parquet('history.parquet')
         const model = await ALS.fit(spark.read.parquet('history.parquet'), { maxIter: 3 })
         const answers = async () => JSON.stringify([await model.evaluate(test), await model.recommend(1)])
         const before = await answers()`,
        `await test.write.parquet('history.parquet', { mode: 'overwrite' })
         const after = [await answers()]
         for (const mode of ${JSON.stringify(modes)}) {
           await spark.stop()
           await spark.configure({ mode })
           after.push(await answers())
         }
         console.log(after.filter((text) => text === before).length, 'unchanged')`,
      );
      await app.runAll();
      await expect(app.output(2)).toContainText(`${modes.length + 1} unchanged`);
    });
  }
});

test('a table and a stream use a model that no variable holds', async ({ app }) => {
  await app.openCells(
    `const ratings = spark.read.ratings('samples/movielens/ratings.csv')
     await ratings.limit(20_000).write.saveAsTable('past')
     display((await ALS.fit(spark.table('past'), { maxIter: 2 })).itemFactors)`,
    `const [lists, events, rows] = [[], spark.readStream.push(), await ratings.take(600)]
     const query = events
       .recommend(RealtimeRecommender.from({ model: await Recommender.ease(spark.table('past'), { maxItems: 500 }) }))
       .foreachBatch(async (batch) => lists.push(await batch.count()))
       .start()
     await events.pushAll(rows.slice(0, 300))
     while (query.totals.rows < 300) await new Promise((resolve) => setTimeout(resolve, 20))`,
    `await spark.storage.drop('past')
     await spark.cluster.dropKeptResults()
     for (const { id } of await spark.cluster.executors()) await spark.cluster.kill(id)
     const before = lists.length
     await events.pushAll(rows.slice(300))
     await query.stop()
     console.log(lists.length > before ? 'went on' : 'had ended')
     await spark.stop()`,
  );
  await app.runAll();
  await expect(app.output(3)).toContainText('went on');
  const grid = app.output(1).getByRole('grid');
  await grid.hover();
  await grid.evaluate((element) => element.scrollTo(0, element.scrollHeight));
  const last = (Number(await grid.getAttribute('aria-rowcount')) - 1).toLocaleString('en');
  const row = grid.getByRole('row').filter({ has: app.page.getByRole('rowheader', { name: last, exact: true }) });
  await expect(row.getByRole('gridcell').first()).toHaveText(/\d/);
});
