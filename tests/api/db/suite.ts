import { beforeEach, expect, test } from 'vitest';
import type { Api } from '../../../src/api/index.ts';

const FILMS = [
  { _id: 1, title: 'Alien', year: 1979, tags: ['space', 'horror'], cast: [{ name: 'Weaver', age: 29 }], score: 8.5 },
  {
    _id: 2,
    title: 'Aliens',
    year: 1986,
    tags: ['space', 'action'],
    cast: [
      { name: 'Weaver', age: 36 },
      { name: 'Biehn', age: 29 },
    ],
  },
  { _id: 3, title: 'Heat', year: 1995, tags: ['crime'], cast: [], score: null },
  { _id: 4, title: 'Up', year: 2009, tags: [], studio: { name: 'Pixar', city: 'Emeryville' }, score: 8.3 },
];

/** What `spark.db` must do, whichever store is behind it. A real MongoDB vouches for the expected values. */
export function documentStoreSuite(sparkOf: () => Api['spark']) {
  const named = (name: string) => sparkOf().db.collection(name);
  const films = () => named('films');
  const ids = async (filter = {}) => (await films().find(filter).sort({ _id: 1 }).toArray()).map(({ _id }) => _id);

  beforeEach(async () => {
    await films().deleteMany({});
    await films().insertMany(FILMS);
  });

  test.each([
    [{ _id: 2 }, [2]],
    [{ _id: '2' }, []],
    [{ _id: 2, year: 1 }, []],
    [{ _id: { $in: [1, 4, 9] } }, [1, 4]],
    [{ year: { $gte: 1986, $lt: 2009 } }, [2, 3]],
    [{ year: { $not: { $gt: 1986 } } }, [1, 2]],
    [{ tags: 'space' }, [1, 2]],
    [{ tags: { $all: ['space', 'action'] } }, [2]],
    [{ tags: { $size: 0 } }, [4]],
    [{ 'cast.age': { $gt: 30 } }, [2]],
    [{ 'cast.age': 29 }, [1, 2]],
    [{ cast: { $elemMatch: { name: 'Weaver', age: { $lte: 29 } } } }, [1]],
    [{ 'studio.name': { $exists: true } }, [4]],
    [{ score: null }, [2, 3]],
    [{ score: { $ne: 8.5 } }, [2, 3, 4]],
    [{ title: /^alien/i }, [1, 2]],
    [{ $or: [{ year: 1979 }, { title: { $regex: 'p$' } }] }, [1, 4]],
    [{ $expr: { $gt: [{ $size: '$tags' }, 1] } }, [1, 2]],
  ])('finds %j', async (filter, expected) => {
    expect(await ids(filter)).toEqual(expected);
    expect(await films().countDocuments(filter)).toBe(expected.length);
  });

  test('sorts, skips, limits and projects', async () => {
    const page = films().find({}).limit(2).skip(1).sort({ score: -1, year: 1 }).project({ title: 1, _id: 0 });
    expect(await page.toArray()).toEqual([{ title: 'Up' }, { title: 'Aliens' }]);
    expect(await films().findOne({}, { sort: { year: -1 }, projection: { 'studio.city': 1 } })).toEqual({
      _id: 4,
      studio: { city: 'Emeryville' },
    });
    expect(await films().findOne({ year: 0 })).toBeNull();
    expect(await films().distinct('tags')).toEqual(['action', 'crime', 'horror', 'space']);
    const titles = [];
    for await (const film of films().find({ tags: 'space' })) titles.push(film.title);
    expect(titles).toEqual(['Alien', 'Aliens']);
  });

  test('updates with operators, positions and pipelines', async () => {
    const change = { $inc: { views: 2 }, $addToSet: { tags: 'space' }, $unset: { score: '' } };
    expect(await films().updateMany({ year: { $lt: 2000 } }, change)).toMatchObject({
      matchedCount: 3,
      modifiedCount: 3,
    });
    expect(await films().findOne({ _id: 3 })).toEqual({
      _id: 3,
      title: 'Heat',
      year: 1995,
      tags: ['crime', 'space'],
      cast: [],
      views: 2,
    });
    expect(await films().updateOne({ _id: 3 }, { $set: { _id: 3, views: 2 } })).toMatchObject({
      matchedCount: 1,
      modifiedCount: 0,
    });
    await films().updateOne({ 'cast.name': 'Biehn' }, { $set: { 'cast.$.age': 30 } });
    await films().updateOne(
      { _id: 2 },
      { $inc: { 'cast.$[old].age': 1 } },
      { arrayFilters: [{ 'old.age': { $gt: 30 } }] },
    );
    await films().updateOne({ _id: 2 }, [{ $set: { ages: '$cast.age' } }]);
    expect((await films().findOne({ _id: 2 }))!.ages).toEqual([37, 30]);
    await expect(films().updateOne({ _id: 1 }, { $set: { _id: 7 } })).rejects.toThrow('_id');
    await expect(films().replaceOne({ _id: 1 }, { _id: 7 })).rejects.toThrow('_id');
    await expect(films().updateOne({ _id: 1 }, { $inc: { title: 1 } })).rejects.toThrow(/number|numeric/);
    await expect(films().updateOne({ _id: 1 }, { $push: { title: 1 } })).rejects.toThrow('array');
    await expect(films().updateOne({ _id: 1 }, { title: 'x' })).rejects.toThrow('use replaceOne');
    await expect(
      films()
        .find({ year: { $greater: 1 } })
        .toArray(),
    ).rejects.toThrow('$greater');
  });

  test('upserts from the filter', async () => {
    const upsert = () =>
      films().updateOne(
        { _id: 9, 'studio.name': 'A24', year: { $gt: 0 } },
        { $inc: { year: 1 }, $setOnInsert: { isNew: true } },
        { upsert: true },
      );
    expect(await upsert()).toMatchObject({ matchedCount: 0, upsertedCount: 1, upsertedId: 9 });
    expect(await upsert()).toMatchObject({ matchedCount: 1, upsertedId: null });
    expect(await films().findOne({ _id: 9 })).toEqual({ _id: 9, studio: { name: 'A24' }, year: 2, isNew: true });
    const { upsertedId } = await films().replaceOne({ title: 'None' }, { title: 'Some' }, { upsert: true });
    expect(await films().findOne({ _id: upsertedId })).toEqual({ _id: upsertedId, title: 'Some' });
  });

  test('a cursor goes on after the documents that next has taken', async () => {
    const cursor = films().find().sort({ _id: 1 }).project({ _id: 1 });
    await cursor.next();
    await cursor.next();
    expect(await cursor.toArray()).toEqual([{ _id: 3 }, { _id: 4 }]);
  });

  test('finds and modifies in one step, however many ask at once', async () => {
    const next = () =>
      films().findOneAndUpdate({ _id: 'counter' }, { $inc: { n: 1 } }, { upsert: true, returnDocument: 'after' });
    await next();
    const taken = await Promise.all(Array.from({ length: 8 }, next));
    expect(new Set(taken.map((document) => document!.n))).toEqual(new Set([2, 3, 4, 5, 6, 7, 8, 9]));
    expect(await films().findOneAndDelete({ tags: 'space' }, { sort: { year: -1 }, projection: { year: 1 } })).toEqual({
      _id: 2,
      year: 1986,
    });
    expect(await films().findOneAndReplace({ _id: 3 }, { title: 'Cold' })).toEqual(FILMS[2]);
    expect(await films().findOne({ _id: 3 })).toEqual({ _id: 3, title: 'Cold' });
    expect(await films().findOneAndUpdate({ _id: 2 }, { $set: { a: 1 } })).toBeNull();
  });

  test('refuses a taken id, and keeps the writes before it', async () => {
    await expect(films().insertMany([{ _id: 5 }, { _id: 1 }, { _id: 6 }])).rejects.toMatchObject({ code: 11000 });
    await expect(films().insertMany([{ _id: 1n }, { _id: 7 }], { ordered: false })).rejects.toMatchObject({
      code: 11000,
    });
    expect(await ids()).toEqual([1, 2, 3, 4, 5, 7]);
  });

  test('applies a bulk write in order', async () => {
    const result = await films().bulkWrite([
      { insertOne: { document: { _id: 5, year: 2020 } } },
      { updateMany: { filter: { year: { $gt: 2000 } }, update: { $set: { isLate: true } } } },
      { deleteOne: { filter: { _id: 1 } } },
      { replaceOne: { filter: { _id: 1 }, replacement: { isLate: true }, upsert: true } },
      { deleteMany: { filter: { isLate: { $exists: false } } } },
    ]);
    expect(result).toEqual({
      insertedCount: 1,
      matchedCount: 2,
      modifiedCount: 2,
      deletedCount: 3,
      upsertedCount: 1,
      upsertedIds: { 3: 1 },
    });
    expect(await ids()).toEqual([1, 4, 5]);
  });

  test('aggregates, also across collections', async () => {
    await named('genres').replaceOne({ _id: 'space' }, { mood: 'cold' }, { upsert: true });
    const top = films().aggregate([
      { $match: { year: { $lt: 2000 } } },
      { $unwind: '$tags' },
      { $group: { _id: '$tags', films: { $sum: 1 }, year: { $avg: '$year' } } },
      { $sort: { films: -1, _id: 1 } },
      { $limit: 1 },
      { $lookup: { from: 'genres', localField: '_id', foreignField: '_id', as: 'genre' } },
    ]);
    expect(await top.toArray()).toEqual([
      { _id: 'space', films: 2, year: 1982.5, genre: [{ _id: 'space', mood: 'cold' }] },
    ]);
    expect(await films().find().toArray()).toEqual(FILMS);
  });

  test('keeps bigints, dates and bytes, and compares them by value', async () => {
    const big = 2n ** 60n + 1n;
    const odd = {
      _id: big,
      year: 10n,
      at: new Date(1e12),
      bytes: Uint8Array.of(0, 255),
      text: 'a\ud83d\ude00',
      most: Infinity,
    };
    await films().insertMany([odd, { _id: big + 1n, year: 9n, gone: undefined }]);
    expect(await films().findOne({ _id: big })).toEqual(odd);
    expect(await films().findOne({ year: 9 })).toEqual({ _id: big + 1n, year: 9n, gone: null });
    expect(await ids({ year: { $gt: 9, $lt: 1980n } })).toEqual([1, big]);
    expect(await ids({ at: { $gte: new Date(1e12) } })).toEqual([big]);
    const byYear = await films()
      .aggregate([{ $sort: { year: 1 } }, { $limit: 3 }])
      .toArray();
    expect(byYear.map(({ year }) => Number(year))).toEqual([9, 10, 1979]);
    await films().updateOne({ _id: big }, { $inc: { year: 5 } });
    expect(await ids({ year: 15 })).toEqual([big]);
  });

  test('holds copies, and takes names as text', async () => {
    const given = JSON.parse('{"constructor": 1, "list": [1]}');
    const odd = named('/a b/__proto__');
    const { insertedId } = await odd.insertOne(given);
    given.list.push(2);
    ((await odd.findOne())!.list as number[]).push(3);
    expect(await odd.findOne({ _id: insertedId })).toEqual({ _id: insertedId, constructor: 1, list: [1] });
    await odd.updateOne({}, { $set: { '__proto__.polluted': 1 } }).catch(() => {});
    await odd.updateOne({}, { $set: { 'list2.constructor.prototype.polluted': 1 } }).catch(() => {});
    expect(({} as Record<string, unknown>).polluted).toBeUndefined();
    const { db } = sparkOf();
    expect(await db.listCollections().toArray()).toContainEqual({ name: odd.collectionName });
    await odd.drop();
    await named('never made').drop();
    expect(await odd.countDocuments()).toBe(0);
    expect(await db.listCollections().toArray()).not.toContainEqual({ name: odd.collectionName });
    await expect(odd.insertOne({ seen: new Set() })).rejects.toThrow('cannot hold a Set');
  });

  const updated = async (document: object, update: Record<string, unknown>, filter = {}) => {
    await films().insertOne({ _id: 0, ...document });
    return films().findOneAndUpdate({ _id: 0, ...filter }, update, { returnDocument: 'after', projection: { _id: 0 } });
  };

  test.each([
    ['$addToSet keeps duplicates that were there', { a: [1, 1] }, { $addToSet: { a: 2 } }, { a: [1, 1, 2] }],
    [
      '$push sorts and slices a new field',
      {},
      { $push: { a: { $each: [3, 1, 2], $sort: 1, $slice: 2 } } },
      { a: [1, 2] },
    ],
    ['$[] changes bigints', { a: [1n, 2n] }, { $inc: { 'a.$[]': 1 } }, { a: [2n, 3n] }],
    ['$inc widens an int', { a: 2 ** 31 - 1 }, { $inc: { a: 1 } }, { a: 2n ** 31n }],
    ['$set pads an array', { a: [] }, { $set: { 'a.1': 5 } }, { a: [null, 5] }],
    ['$currentDate sets a date', {}, { $currentDate: { a: true } }, { a: expect.any(Date) }],
  ])('%s', async (_name, document, update, expected) => {
    expect(await updated(document, update)).toEqual(expected);
  });

  test('$ changes a bigint, and $set does not go through a scalar', async () => {
    expect(await updated({ a: [1n, 2n] }, { $mul: { 'a.$': 5 } }, { a: 2 })).toEqual({ a: [1n, 10n] });
    await expect(films().updateOne({ _id: 1 }, { $set: { 'year.month': 5, seen: true } })).rejects.toThrow('year');
    expect(await films().findOne({ _id: 1 })).toEqual(FILMS[0]);
  });

  test.each([
    [{ $round: 2.51 }, 3],
    [{ $round: 2.5 }, 2],
    [{ $round: [1290, -2] }, 1300],
    [{ $round: [2.675, 2] }, 2.67],
    [{ $lt: [null, '$year'] }, true],
    [{ $lt: [{ $rand: {} }, 1] }, true],
    [{ $multiply: [{ $floor: '$score' }, 1e9] }, 8e9],
    [{ $multiply: ['$year', 1e9] }, 1_979_000_000_000n],
    [{ $dateToString: { date: new Date(0), format: '%d %H:%M', timezone: 'Asia/Kolkata' } }, '01 05:30'],
  ])('computes %j', async (value, expected) => {
    const pipeline = [{ $match: { _id: 1 } }, { $project: { _id: 0, value } }];
    expect(await films().aggregate(pipeline).toArray()).toEqual([{ value: expected }]);
  });

  test('$count of nothing gives no row, and $expr puts null before numbers', async () => {
    expect(
      await films()
        .aggregate([{ $match: { year: 0 } }, { $count: 'n' }])
        .toArray(),
    ).toEqual([]);
    expect(await ids({ $expr: { $lt: ['$score', 8.4] } })).toEqual([2, 3, 4]);
  });

  test('holds a document only while it is under 16 MB, also after an update', async () => {
    // The document's frame, its _id and the name of its text take 25 bytes.
    const text = 'x'.repeat(2 ** 24 - 25 - 1);
    const large = named('large');
    await expect(large.insertOne({ _id: 1, text: `${text}x` })).rejects.toThrow('16 MB');
    await large.insertOne({ _id: 1, text });
    await expect(large.updateOne({}, { $set: { more: 1 } })).rejects.toThrow(/16 MB|16777216/);
    expect(await large.countDocuments({ more: { $exists: false } })).toBe(1);
    await large.drop();
  });

  const over = (value: object) => ({ $setWindowFields: { sortBy: { year: 1 }, output: { value } } });
  const values = (value: unknown) => [{ $set: { value } }];
  const dated = (dateString: string) => ({ $dateFromString: { dateString, onError: 'bad' } });
  test.each<[string, Record<string, unknown>[], unknown[]]>([
    ['a range', [over({ $count: {}, window: { range: [-10, 0] } })], [1, 2, 2, 1]],
    [
      'a range up to the current document, which leaves out its ties',
      [
        { $set: { year: 1 } },
        over({ $count: {}, window: { range: ['unbounded', 'current'] } }),
        { $sort: { value: 1 } },
      ],
      [1, 2, 3, 4],
    ],
    [
      '$fill',
      [{ $fill: { sortBy: { year: 1 }, output: { score: { method: 'locf' } } } }, ...values('$score')],
      [8.5, 8.5, 8.5, 8.3],
    ],
    [
      '$redact',
      [{ $redact: { $cond: [{ $eq: ['$age', 29] }, '$$PRUNE', '$$DESCEND'] } }, ...values('$cast.age')],
      [[], [36], [], undefined],
    ],
    [
      "an n that depends on the group's key",
      [
        {
          $group: {
            _id: { old: { $lt: ['$year', 1990] } },
            value: { $maxN: { input: '$_id', n: { $cond: ['$old', 2, 1] } } },
          },
        },
        { $sort: { _id: 1 } },
      ],
      [[4], [2, 1]],
    ],
    [
      'boundaries that are expressions',
      [
        {
          $bucket: {
            groupBy: '$year',
            boundaries: [{ $literal: 0 }, { $literal: 1990 }],
            default: { $literal: 'new' },
          },
        },
        ...values('$_id'),
      ],
      [0, 'new'],
    ],
    ['a POSIX class', [{ $match: { title: { $regex: '^[[:upper:]][\\w-.]$' } } }, ...values('$_id')], [4]],
    [
      'dates in common forms',
      [{ $limit: 1 }, ...values(['Mar 20, 2018', '03/20/2018', '2018-02-30', '20/03/2018', 'n/a'].map(dated))],
      [[new Date('2018-03-20'), new Date('2018-03-20'), 'bad', 'bad', 'bad']],
    ],
    ['a double as text', [{ $limit: 1 }, ...values({ $toLower: 1050005.25 })], ['1.05001e+06']],
  ])('aggregates with %s', async (_, pipeline, expected) => {
    expect((await films().aggregate(pipeline).toArray()).map(({ value }) => value)).toEqual(expected);
  });

  test('puts a document last when one bulk write deletes and inserts it', async () => {
    await films().bulkWrite([
      { deleteOne: { filter: { _id: 1 } } },
      { insertOne: { document: { _id: 1 } } },
      { deleteOne: { filter: {} } },
    ]);
    expect((await films().find().sort({ $natural: -1 }).toArray()).map(({ _id }) => _id)).toEqual([1, 4, 3]);
  });

  test('runs an unordered bulk write as inserts, updates and then deletes', async () => {
    const upsert = (_id: number) => ({ replaceOne: { filter: { _id }, replacement: {}, upsert: true } });
    const operations = [
      upsert(7),
      { deleteOne: { filter: { _id: 5 } } },
      { insertOne: { document: { _id: 5 } } },
      upsert(8),
    ];
    expect((await films().bulkWrite(operations, { ordered: false })).upsertedIds).toEqual({ 0: 7, 3: 8 });
    expect(await ids()).toEqual([1, 2, 3, 4, 7, 8]);
  });

  test("holds a stream's results when it ends", async () => {
    const words = sparkOf().readStream.push<string>();
    const counts = words.map((word) => [word, 1]).reduceByKey((a, b) => a + b, { running: true });
    const query = counts.saveTo('counts').start({ maxBatchRows: 2 });
    await words.push('a', 'b', 'a', 'a', 'b');
    await query.stop();
    expect(await named('counts').find().sort({ _id: 1 }).toArray()).toEqual([
      { _id: 'a', value: 3 },
      { _id: 'b', value: 2 },
    ]);
  });
}
