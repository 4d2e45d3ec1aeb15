// Six PySpark labs of the kinds that universities set, with their data.
import { readdirSync, readFileSync } from 'node:fs';
import { seededRandom } from '../../src/engine/core/common/random.ts';

export const LABS_FOLDER = new URL('../fixtures/labs/', import.meta.url);
export const LABS = readdirSync(LABS_FOLDER).flatMap((name) => /^(\w+)\.py$/.exec(name)?.[1] ?? []);

const sample = (name: string) => readFileSync(new URL(`../../public/samples/${name}`, import.meta.url), 'utf8');
const linesOf = (lines: string[]) => `${lines.join('\n')}\n`;

function accessLog() {
  const random = seededRandom(1);
  const below = (count: number) => Math.floor(random() ** 2 * count);
  const twoDigits = (count: number) => String(below(count)).padStart(2, '0');
  return Array.from({ length: 5000 }, (_, i) => {
    if (i % 997 === 500) return `host${i} sent a line that was cut sh`;
    const time = `0${1 + Math.floor(i / 1000)}/Aug/1995:${twoDigits(24)}:${twoDigits(60)}:${twoDigits(60)} +0000`;
    const status = [200, 304, 404, 500][below(4)];
    const path = `/pages/${below(30)}${['.html', '.gif', ''][below(3)]}`;
    return `host${below(200)}.example - - [${time}] "GET ${path} HTTP/1.0" ${status} ${status === 200 ? below(9000) : '-'}`;
  });
}

/** The labs' input files, by name. */
export function labFiles(): Record<string, string> {
  const movies = sample('movielens/movies.csv');
  const titles = Array.from(movies.matchAll(/^\d+,"?(.*?)"?,\d*,[^,]*$/gm), ([, title]) => title);
  const records = (prefix: string, texts: string[]) =>
    linesOf(['id,text', ...texts.map((text, i) => `${prefix}${i},"${text.replaceAll('"', '')}"`)]);
  const listed = titles.slice(0, 300);
  const reworded = listed.map(
    (title, i) =>
      `${title
        .split(' ')
        .slice(i % 2)
        .reverse()
        .join(' ')} ${i % 7 ? '' : 'DVD'}`,
  );
  return {
    'movies.csv': movies,
    'ratings.csv': sample('movielens/ratings.csv'),
    'airports.csv': sample('flights/airports.csv'),
    'routes.csv': sample('flights/routes.csv'),
    'titles.txt': linesOf(titles),
    'stopwords.txt': linesOf('a an and in of on the to their'.split(' ')),
    'access.log': linesOf(accessLog()),
    'shop.csv': records('s', reworded),
    'catalogue.csv': records('c', listed),
    'matches.csv': linesOf(listed.map((_, i) => `s${i},c${i}`)),
  };
}

export function labSource(name: string) {
  return readFileSync(new URL(`${name}.py`, LABS_FOLDER), 'utf8');
}

/** What the lab prints in PySpark 4.1.2. A reference test checks that it still does. */
export function labOutput(name: string) {
  return readFileSync(new URL(`${name}.txt`, LABS_FOLDER), 'utf8');
}
