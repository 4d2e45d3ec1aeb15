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
