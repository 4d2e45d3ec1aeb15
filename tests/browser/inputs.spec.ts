import AxeBuilder from '@axe-core/playwright';
import { expect, test } from './support/app.ts';

test('controls rerun their dependents, by pointer and keyboard, and hold still meanwhile', async ({ app, page }) => {
  await app.openCells(
    `const size = input.slider({ label: 'Size', min: 1, max: 50, value: 5 })
const count = await spark.range(size).count()
const word = input.text({ label: 'Word' })
const rest = [input.select({ label: 'Side', options: ['left', 'right'] }), input.toggle({ label: 'Loud' })]
const stars = input.ratings({ label: 'Films', items: [{ item: 1, label: 'Up' }, { item: 2, label: 'Heat' }] })`,
    "[count, word, ...rest, ...stars.map(({ item, rating }) => `${item}:${rating}`)].join(' ')",
  );
  await app.runAll();
  const slider = page.getByRole('slider', { name: 'Size' });
  const box = (await slider.boundingBox())!;
  const y = box.y + box.height / 2;
  await page.mouse.move(box.x + box.width / 2, y);
  await page.mouse.down();
  await expect(app.output(2)).toHaveText(/^2\d +left false/);
  await page.mouse.move(box.x + box.width + 20, y, { steps: 8 });
  await page.mouse.up();
  await page.keyboard.press('ArrowLeft');
  await expect(app.output(2)).toHaveText('49 left false');
  expect(await slider.boundingBox()).toEqual(box);

  for (const key of ['Tab', 'a', 'd', 'ArrowLeft']) await page.keyboard.press(key);
  await expect(app.output(2)).toHaveText('49 ad left false');
  for (const key of ['n', 'Tab', 'r', 'Tab', 'Space', 'Tab', 'ArrowRight', 'ArrowRight'])
    await page.keyboard.press(key);
  await expect(app.output(2)).toHaveText('49 and right true 1:2');

  const fourth = page.getByRole('radiogroup', { name: 'Heat' }).getByRole('radio', { name: '4 stars' });
  await fourth.click();
  await expect(app.output(2)).toHaveText('49 and right true 1:2 2:4');
  await fourth.click();
  await expect(app.output(2)).toHaveText('49 and right true 1:2');

  await test.step('a newer value cancels a run that would never end', async () => {
    await app.type(2, "if (size === 48) { console.log('Stuck'); while (true); }\nsize");
    await slider.press('ArrowLeft');
    await expect(app.output(2)).toContainText('Stuck');
    await slider.press('ArrowLeft');
    await expect(app.output(2)).toHaveText('47');
  });
  const { violations } = await new AxeBuilder({ page }).include('.cell-outputs').analyze();
  expect(violations).toEqual([]);
});
