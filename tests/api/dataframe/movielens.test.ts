import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { SAMPLES_FOLDER, useSpark } from '../../support/spark.ts';

const { spark, F, Window } = useSpark();

const linesOf = (name) => readFileSync(`${SAMPLES_FOLDER}/movielens/${name}`, 'utf8').trim().split(/\r?\n/).slice(1);

/** The exercise in plain loops over the files' lines. */
function serialTopThree() {
  const starsOf = new Map();
  for (const line of linesOf('ratings.csv')) {
    const [, movie, stars] = line.split(',').map(Number);
    starsOf.set(movie, [...(starsOf.get(movie) ?? []), stars]);
  }
  const films = linesOf('movies.csv').flatMap((line) => {
    const movieId = parseInt(line);
    const stars = starsOf.get(movieId) ?? [];
    const mean = stars.reduce((a, b) => a + b, 0) / stars.length;
    return stars.length < 20
      ? []
      : line
          .split(',')
          .at(-1)
          .split('|')
          .map((genre) => ({ genre, movieId, mean }));
  });
  return [...new Set(films.map(({ genre }) => genre))].sort().flatMap((genre) =>
    films
      .filter((film) => film.genre === genre)
      .sort((a, b) => b.mean - a.mean || a.movieId - b.movieId)
      .slice(0, 3)
      .map((film, i) => ({ ...film, place: i + 1 })),
  );
}

const ratings = spark.read.csv('samples/movielens/ratings.csv');
const movies = spark.read.csv('samples/movielens/movies.csv');

test('the top three films of each genre, with DataFrames and in SQL', async () => {
  const averages = ratings.groupBy('movieId').agg(F.avg('rating').as('mean'), F.count('*').as('n')).filter('n >= 20');
  const titled = averages.join(movies, 'movieId');
  const byMean = Window.partitionBy('genre').orderBy(F.desc('mean'), 'movieId');
  const topThree = titled
    .withColumn('genre', F.explode(F.split('genres', '\\|')))
    .withColumn('place', F.row_number().over(byMean))
    .filter(F.col('place').leq(3))
    .orderBy('genre', 'place');

  const expected = serialTopThree();
  expect(expected.length).toBeGreaterThan(50);
  expect(await topThree.select('genre', 'movieId', 'mean', 'place').collect()).toEqual(expected);
  expect((await topThree.filter("genre = 'Crime'").first()).title).toMatch(/Godfather/);

  ratings.createOrReplaceTempView('ratings');
  movies.createOrReplaceTempView('movies');
  const inSql = spark.sql(`
    WITH averages AS (SELECT movieId, avg(rating) AS mean FROM ratings GROUP BY movieId HAVING count(*) >= 20),
    ranked AS (
      SELECT genre, movieId, mean, row_number() OVER (PARTITION BY genre ORDER BY mean DESC, movieId) AS place
      FROM averages JOIN movies USING (movieId) LATERAL VIEW explode(split(genres, '[|]')) g AS genre)
    SELECT * FROM ranked WHERE place <= 3 ORDER BY genre, place`);
  expect(await inSql.collect()).toEqual(expected);
});

test('a three-way split has every rating exactly once', async () => {
  const parts = ratings.randomSplit([0.6, 0.2, 0.2], { seed: 7 });
  const total = linesOf('ratings.csv').length;
  const rows = await Promise.all(parts.map((part) => part.select('userId', 'movieId').collect()));
  expect(rows.flat()).toHaveLength(total);
  expect(new Set(rows.flat().map(({ userId, movieId }) => `${userId} ${movieId}`)).size).toBe(total);
  expect(rows.map((part) => part.length / total)).toEqual([0.6, 0.2, 0.2].map((share) => expect.closeTo(share, 2)));
});
