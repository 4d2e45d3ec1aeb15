import { expect, test } from 'vitest';
import { useSpark } from '../../support/spark.ts';

const { spark, addFile, notices } = useSpark();
let files = 0;
const ratings = (content, options?) => spark.read.ratings(addFile(`ratings-${++files}`, content), options).collect();

test.each([
  'userId,movieId,rating,timestamp\n1,10,4.5,964982703\n',
  'TIMESTAMP;Rating;Movie ID;User ID\n964982703;4,5;10;1\n',
  '1::10::4.5::964982703\n',
  '1\t10\t4.5\t964982703\n',
  '1 10 4.5 964982703\n',
  'who,what,how,when\n1,10,4.5,964982703\n',
  'my_rating,user,item,year,time\n4.5,1,10,1995,964982703\n',
  'user,item,genre_id,year,mark,time\n1,10,7,1995,4.5,964982703\n',
  ',user_id,title,item_id,stars,time\n0,1,Heat,10,4.5,964982703\n',
])('finds the columns of %j', async (content) => {
  expect(await ratings(content)).toEqual([{ user: 1, item: 10, rating: 4.5, timestamp: 964982703 }]);
});

test('without a rating column, each row counts as 1', async () => {
  expect(await ratings('ann,0104257\n')).toEqual([{ user: 'ann', item: '0104257', rating: 1 }]);
  expect(await ratings('1,2,964982703\n')).toEqual([{ user: 1, item: 2, rating: 1, timestamp: 964982703 }]);
  expect(await ratings('user,item,tag\n1,2,fun\n')).toEqual([{ user: 1, item: 2, rating: 1 }]);
  expect(notices.at(-1)).toMatch(/each row counts as 1/);
});

test('a bad first row is not taken for a header', async () => {
  await expect(ratings('ann,x,good\nbo,x,3\nann,y,4\n')).rejects.toThrow(/line 1: .*"good"/);
});

test('options choose columns by name or position', async () => {
  expect(await ratings('a,b,c\n3,2,1\n', { user: 'C', item: 1, rating: 'a' })).toEqual([
    { user: 1, item: 2, rating: 3 },
  ]);
  await expect(ratings('user,item\n1,2\n', { item: 'itme' })).rejects.toThrow('Did you mean "item"?');
});

test.each([
  ['1,2,good', /holds numbers, but this row has "good"/],
  ['1,2,', /no value for "rating"/],
  ['1,2,NaN', /no value for "rating"/],
  [',2,3', /no value for "user"/],
  ['1,NA,3', /no value for "item"/],
])('%s is a bad row', async (row, cause) => {
  const content = `user,item,rating\n1,1,1\n${row}\n`;
  await expect(ratings(content)).rejects.toThrow(new RegExp(`line 3: .*${cause.source}`));
  expect(await ratings(content, { mode: 'dropmalformed' })).toEqual([{ user: 1, item: 1, rating: 1 }]);
});
