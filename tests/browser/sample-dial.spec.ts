import { expectAccessible } from './support/accessibility.ts';
import { expect, test } from './support/app.ts';

test('the sample dial runs a notebook on a fraction, and back', async ({ app, page }) => {
  await app.openCells(
    `await spark.read.csv('samples/movielens/movies.csv').count()`,
    `const ratings = spark.read.csv('samples/movielens/ratings.csv')\nconst n = await ratings.count()`,
    `await ratings.limit(3).write.csv('three.csv')\nn`,
  );
  const dial = page.getByRole('dialog', { name: 'Sample dial' });
  const mark = 'From a 10% sample of samples/movielens/ratings.csv';

  await test.step('turn it by keyboard', async () => {
    await app.button('Full data').press('Enter');
    await expect(dial.getByLabel('Source to sample')).toContainText('The largest: samples/movielens/ratings.csv');
    for (let stop = 0; stop < 3; stop++) await dial.getByRole('slider').press('ArrowLeft');
    await expectAccessible(page);
    await page.keyboard.press('Escape');
  });

  await test.step('the larger source is sampled though it is read later, and marks the cells from there on', async () => {
    await app.runAll();
    await expect(app.output(2)).toContainText('by user');
    await expect(app.output(1)).toHaveText(/^\d+$/);
    await expect(app.output(3)).toContainText(mark);
    await expect(app.output(3)).toContainText('written as "three.sample-10pct.csv"');
  });

  await test.step('turning it back makes the results stale, and they stay marked until they are run', async () => {
    await app.button('10% sample').click();
    await dial.getByRole('slider').press('End');
    await page.keyboard.press('Escape');
    await expect(app.output(3)).toContainText(mark);
    await app.button('Run stale').click();
    await expect(app.output(3)).toHaveText(/^100\d{3}$/);
  });
});
