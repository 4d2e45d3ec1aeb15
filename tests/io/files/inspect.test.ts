import { expect, test } from 'vitest';
import { inspectFile } from '../../../src/io/files/inspect/inspect.ts';
import { useSpark } from '../../support/spark.ts';

const { session, addFile } = useSpark();
const inspect = (name) => session.run(inspectFile([], { name, settings: {} }));

test.each([
  ['graph', 'a.txt', '# From SNAP\n1\t2\n3\t4\n'],
  ['graph', 'b.txt', '1 2 1\n2 3 4\n'],
  ['graph', 'c.dat', 'userID\tfriendID\n2\t275\n'],
  ['graph', 'd.net', '*Vertices 2\n*Arcs\n1 2\n'],
  ['ratings', 'u.data', '196\t242\t3\t881250949\n'],
  ['ratings', 'e.dat', 'userID\tartistID\tweight\n2\t51\t13883\n'],
  ['ratings', 'f.jsonl', '{"user":1,"item":2,"rating":3}\n'],
  ['ratings', 'out.g', '% bip unweighted\n1 1\n'],
  ['table', 'h.csv', 'movieId,title,year\n1,Heat,1995\n'],
  ['table', 'i.csv', 'name\nAnn\n'],
])('%s is on offer for %s', async (kind, name, content) => {
  const { kind: guessed, problem } = await inspect(addFile(name, content));
  expect([guessed, problem]).toEqual([kind, undefined]);
});

test('a repeated rating is counted, and a user who shares an id with an item is no loop', async () => {
  const { counts } = await inspect(addFile('r.csv', 'user,item,rating\n1,1,5\n1,2,4\n1,1,3\n'));
  expect(counts).toEqual({ rows: 3, users: 1, items: 2, duplicates: 1 });
});
