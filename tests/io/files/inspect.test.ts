import { expect, test } from 'vitest';
import { toSettings } from '../../../src/api/read/options.ts';
import type { FileKind } from '../../../src/io/files/inspect/guess-kind.ts';
import { inspectFile } from '../../../src/io/files/inspect/inspect.ts';
import { adviceIn, describeAdvice, withAdvice } from '../../../src/ui/files/advice.ts';
import type { ReadOptions } from '../../../src/ui/files/import-options.ts';
import { useSpark } from '../../support/spark.ts';

const { session, addFile } = useSpark();
const inspect = (name, { kind, isWhole, ...options }: ReadOptions & { kind?: FileKind; isWhole?: boolean } = {}) =>
  session.run(inspectFile([], { name, kind, isWhole, settings: toSettings(options), directed: options.directed }));

const lines = (count: number, line: (i: number) => string) =>
  Array.from({ length: count }, (_, i) => `${line(i)}\n`).join('');

test.each([
  ['table', 'sales.csv', 'Date,Customer,Product,Amount\n2024-01-05,Ann,Tea,3.5\n2024-01-06,Bo,Jam,4\n'],
  ['table', 'orders.csv', 'customer_id,product_id,quantity\n1,7,2\n2,7,1\n'],
  ['table', 'scores.csv', 'player,game,score\nAnn,chess,3\nBo,go,4\n'],
  ['table', 'leave.csv', 'Name,From,To\nAnn,2024-01-05,2024-01-09\nBo,2024-02-01,2024-02-02\n'],
  ['table', 'closed.csv', 'From,To\n2024-01-05,2024-01-09\n2024-01-09,2024-02-02\n'],
  ['table', 'shifts.csv', 'From,To\n09:00,12:00\n12:00,17:00\n'],
  ['table', 'tax.csv', 'From,To,Rate\n0,100,0.1\n100,200,0.2\n'],
  ['table', 'mail.csv', 'From,To,Subject,Date\na@x.org,b@x.org,Lunch?,2024-01-05\nb@x.org,a@x.org,Yes,2024-01-05\n'],
  ['table', 'flights.csv', 'year,carrier,origin,dest,dep_delay\n2013,UA,EWR,IAH,2\n2013,AA,JFK,MIA,-1\n'],
  ['table', 'links.csv', 'movieId,imdbId,tmdbId\n1,0114709,862\n2,0113497,8844\n'],
  ['table', 'linkedin_network.csv', 'Name,Company\nAnn,Acme\nBo,Initech\n'],
  ['table', 'translations.tsv', 'source\ttarget\nI would like a cup of tea, please\tIch hätte gern eine Tasse Tee\n'],
  ['table', 'matches.csv', 'score1,score2\n1,2\n2,1\n'],
  ['table', 'genes.tsv', 'start\tend\n100\t200\n200\t350\n'],
  ['table', 'squares.txt', lines(30, (i) => `${i} ${i * i}`)],
  ['table', 'points.txt', lines(30, (i) => `${i}.25 ${i % 7}.5 1.5`)],
  ['table', 'answers.csv', lines(60, (i) => `${(i % 5) + 1},${((i * i) % 5) + 1},${(i % 3) + 1}`)],
  ['table', 'survey_ratings.csv', 'respondent_id,question_id,rating\n1,1,5\n1,2,4\n'],
  ['table', 'reviews.csv', 'Hotel,Rating,Price\nRitz,5,400\nIbis,3,80\n'],
  ['table', 'movies.dat', '1::Heat (1995)::Crime\n2::Up (2009)::Animation\n'],
  ['table', 'names.csv', 'name\nAnn Lee\n'],
  ['table', 'trips.jsonl', '{"from":"Ulm","to":"Rome","price":30}\n'],
  ['graph', 'wiki-Vote.txt', '# Directed graph: Wiki-Vote.txt\n# FromNodeId\tToNodeId\n30\t1412\n30\t3352\n'],
  ['graph', 'facebook_combined.txt', lines(40, (i) => `0 ${i + 1}`)],
  ['graph', 'roads.txt', lines(40, (i) => `${i >> 1}\t${(i >> 1) + 1 + (i % 2)}`)],
  ['graph', 'karate.edgelist', '1 2 1\n2 3 4\n'],
  ['graph', 'nx.txt', "a b {'weight': 3}\nb c {}\n"],
  ['graph', 'out.moreno', '% sym unweighted\n1 2\n'],
  ['graph', 'gephi.csv', 'Source,Target,Type,Weight,book\nAnn,Bo,Undirected,3,1\n'],
  ['graph', 'routes.csv', 'origin,destination,count\nABE,ATL,853\n'],
  ['graph', 'lastfm_asia.csv', 'node_1,node_2\n0,747\n1,4257\n'],
  ['graph', 'user_friends.dat', 'userID\tfriendID\n2\t275\n'],
  ['graph', 'd.net', '*Vertices 2\n*Arcs\n1 2\n'],
  ['ratings', 'ml.csv', 'userId,movieId,rating,timestamp\n1,1,4.0,964982703\n'],
  ['ratings', 'u.data', '196\t242\t3\t881250949\n'],
  ['ratings', 'ml-1m.dat', '1::1193::5::978300760\n'],
  ['ratings', 'user_artists.dat', 'userID\tartistID\tweight\n2\t51\t13883\n'],
  ['ratings', 'amazon.jsonl', '{"reviewerID":"A2","asin":"B0","overall":5,"summary":"Good"}\n'],
  ['ratings', 'out.g', '% bip unweighted\n1 1\n'],
  ['lines', 'access.log', lines(5, (i) => `10.0.0.${i} - - [10/Oct/2024:13:55:36 +0000] "GET /a HTTP/1.1" 200 ${i}`)],
  ['lines', 'app.log', '2024-01-05 10:00:00,123 INFO Started\n2024-01-05 10:00:01,456 WARN Disk is low\n'],
  [
    'lines',
    'story.txt',
    'It was late, and the road was long.\nNobody spoke.\n\nThen, at last, came a light, far off.\nWe ran\n',
  ],
])('%s is on offer for %s', async (kind, name, content) => {
  const { kind: guessed, problem } = await inspect(addFile(name, content));
  expect([guessed, problem?.message]).toEqual([kind, undefined]);
});

test('a repeated rating is counted, and a user who shares an id with an item is no loop', async () => {
  const { counts } = await inspect(addFile('r.csv', 'user,item,rating\n1,1,5\n1,2,4\n1,1,3\n'));
  expect(counts).toEqual({ rows: 3, users: 1, items: 2, duplicates: 1 });
});

test('a large file is judged by its start, until all of it is asked for', async () => {
  const name = addFile('large.csv', `n,text\n${`1,${'x'.repeat(997)}\n`.repeat(10_000)}torn\n`);
  const start = await inspect(name);
  expect([start.isEstimate, start.problem, start.preview.rows.length]).toEqual([true, undefined, 6]);
  expect(start.counts.rows / 10_000).toBeCloseTo(1, 1);
  expect((await inspect(name, { isWhole: true })).problem.message).toContain('line 10002');
});

test('a type that does not fit says where, and leaves the columns to choose from', async () => {
  const { problem, names } = await inspect(addFile('t.csv', 'a,b\n1,2\n3,x\n'), { schema: { b: 'bigint' } });
  expect([problem.message, names]).toEqual([expect.stringMatching(/line 3.*"b"/), ['a', 'b']]);
});

test.each([
  ['the order of a date', 'table', 'day,n\n01/02/2024,1\n03/04/2024,2\n'],
  ['a year of two digits', 'table', 'born,n\n1/15/55,1\n3/24/61,2\n'],
  ['a torn row', 'table', 'a,b\n1,x\n2\n3,y\n'],
  ['an encoding', 'table', Buffer.from('town,n\nZürich,1\n', 'latin1')],
  ['the ends', 'graph', 'hash,payer,payee,fee\nh1,a,b,1\nh2,b,c,2\nh3,c,a,2\n'],
  ['the rating', 'ratings', 'user,item,paid,kept\n1,2,30,40\n'],
])('each answer that is offered to a question about %s settles it', async (about, kind: FileKind, content) => {
  const name = addFile(`${about}.csv`, content);
  const offered = adviceIn((await inspect(name, { kind })).problem.message, kind);
  expect(offered).not.toEqual([]);
  for (const advice of offered.filter(({ encoding }) => encoding !== 'utf-16le'))
    expect((await inspect(name, { kind, ...withAdvice({}, advice) })).problem).toBeUndefined();
});

test("a file's own text, and options of another reader, are no advice", () => {
  const message = `"{ header: false }" is odd. Pass { src: 0 }, f({ trim: true }), { schema: { "a}": 'date' } } or { sep: "'" }.`;
  expect(adviceIn(message, 'table')).toEqual([{ schema: { 'a}': 'date' } }, { sep: "'" }]);
});

test("a large folder's estimate allows for rows that grow longer", async () => {
  for (let part = 10; part < 42; part++)
    addFile(`growing/part-${part}.csv`, `n,text\n${`1,${'x'.repeat(part < 18 ? 200 : 1600)}\n`.repeat(250)}`);
  const { isEstimate, counts } = await inspect('growing');
  expect([isEstimate, counts.rows]).toEqual([true, 32 * 250]);
});

test('a date with two digits for its year has an answer for each order that fits', async () => {
  const name = addFile('short.csv', 'day,n\n24/01/15,1\n24/02/16,2\n');
  const readings = adviceIn((await inspect(name)).problem.message, 'table').map(async (advice) => [
    describeAdvice(advice),
    (await inspect(name, advice)).preview.rows[0][0],
  ]);
  expect(await Promise.all(readings)).toEqual([
    ['Dates: Day first, Years: 1950 to 2049', new Date('2015-01-24')],
    ['Dates: Year first, Years: 1950 to 2049', new Date('2024-01-15')],
    ['Read day as string', '24/01/15'],
  ]);
});
