import { gzipSync } from 'node:zlib';
import { beforeEach, describe, expect, test } from 'vitest';
import { useSpark } from '../../support/spark.ts';

const { spark, addFile, notices } = useSpark();
let files = 0;
const csv = (content, options?) => spark.read.csv(addFile(`table-${++files}.csv`, content), options);
const typesOf = async (table) => (await table.schema()).map(({ type }) => type);
const column = async (content, options?) => (await csv(content, options).collect()).map((row) => row.x);
const lines = (count, line) => Array.from({ length: count }, (_, i) => `${line(i)}\n`).join('');

beforeEach(() => void notices.splice(0));

describe('the same table, however it was saved', () => {
  const expected = [
    { name: 'Zoë', score: 1.5, n: 3 },
    { name: 'Bo', score: -20.25, n: 4 },
  ];
  test.each(
    Object.entries({
      plain: 'name,score,n\nZoë,1.5,3\nBo,-20.25,4\n',
      'a byte-order mark and CRLF': '\uFEFFname,score,n\r\nZoë,1.5,3\r\nBo,-20.25,4\r\n',
      'bare CR and no last line break': 'name,score,n\rZoë,1.5,3\rBo,-20.25,4',
      'semicolons and decimal commas': 'name;score;n\nZoë;1,5;3\nBo;-20,25;4\n',
      tabs: 'name\tscore\tn\nZoë\t1.5\t3\nBo\t-20.25\t4\n',
      bars: 'name|score|n\nZoë|1.5|3\nBo|-20.25|4\n',
      'runs of spaces': ' name  score n\n Zoë     1.5 3 \n Bo   -20.25 4\n',
      'padded fields': 'name , score, n\nZoë , 1.5, 3\n "Bo", -20.25 ,4\n',
      'everything quoted': '"name","score","n"\n"Zoë","1.5","3"\n"Bo","-20.25","4"\n',
      'blank rows': '\nname,score,n\n\nZoë,1.5,3\n,,\n  \nBo,-20.25,4\n\n',
      'a title': 'Scores for May\n\nname,score,n\nZoë,1.5,3\nBo,-20.25,4\n',
      "a spreadsheet's title": 'Scores,,\nExported by,Ann,\n,,\nname,score,n\nZoë,1.5,3\nBo,-20.25,4\n',
      'a title with a comma': 'Scores, May 2024, final\n\nname,score,n\nZoë,1.5,3\nBo,-20.25,4\n',
      comments: '# made by hand\nname,score,n\nZoë,1.5,3\n# more\nBo,-20.25,4\n',
      'a commented header': '# name,score,n\nZoë,1.5,3\nBo,-20.25,4\n',
      "Excel's separator line": 'sep=;\nname;score;n\nZoë;1.5;3\nBo;-20.25;4\n',
      'a separator after each row': 'name,score,n,\nZoë,1.5,3,\nBo,-20.25,4,\n',
      gzip: gzipSync('name,score,n\nZoë,1.5,3\nBo,-20.25,4\n'),
    }),
  )('%s', async (_, content) => {
    expect(await csv(content).collect()).toEqual(expected);
  });

  test('another encoding is an error that names the option, which then reads it', async () => {
    const text = 'name,score,n\nZoë,1.5,3\nBo,-20.25,4\n';
    const latin = Buffer.from(text, 'latin1');
    await expect(csv(latin).count()).rejects.toThrow(/line 2: .*encoding/);
    expect(await csv(latin, { encoding: 'windows-1252' }).collect()).toEqual(expected);
    const wide = Buffer.from(`\uFEFF${text}`, 'utf16le');
    await expect(csv(wide).count()).rejects.toThrow(/encoding/);
    expect(await csv(wide, { encoding: 'utf-16le' }).collect()).toEqual(expected);
    await expect(csv(wide.swap16(), { encoding: 'utf-16' }).count()).rejects.toThrow(/utf-16be/);
  });

  test('a bad byte far into the file is found, with its line', async () => {
    const content = Buffer.from(`x,y\n${lines(5000, (i) => `a${i},1`)}é,2\n`, 'latin1');
    await expect(csv(content).count()).rejects.toThrow(/line 5002: .*encoding/);
  });
});

describe('fields', () => {
  test('quotes hold separators, quotes and line breaks; an empty field is null and "" is empty text', async () => {
    const values = await column('x,y\n"a,b",1\n"say ""hi""",1\n"one\r\ntwo",1\n,1\n"",1\n"Weird Al" Y,1\n5\'9",1\n');
    expect(values).toEqual(['a,b', 'say "hi"', 'one\r\ntwo', null, '', '"Weird Al" Y', '5\'9"']);
  });

  test("Spark's backslash before a quote is understood, and a path's last backslash is kept", async () => {
    expect(await column('x,y\n"say \\"hi\\" now",1\n"C:\\",2\n')).toEqual(['say "hi" now', 'C:\\']);
  });

  test('one column is not cut at its spaces or bars, and a hashtag is no comment', async () => {
    expect(await column('x\nAnn Lee\nBo Ek\n')).toEqual(['Ann Lee', 'Bo Ek']);
    expect(await column('x\na|b\nc|d\n')).toEqual(['a|b', 'c|d']);
    expect(await column('x,y\n#tag,1\n# 1,2\n')).toEqual(['#tag', '# 1']);
  });

  test('a name may start with a comment mark', async () => {
    expect(await csv('# of visits,who\nfew,Ann\n').collect()).toEqual([{ '# of visits': 'few', who: 'Ann' }]);
    expect(await csv('% change,who\n1.5,Ann\n').columns()).toEqual(['% change', 'who']);
  });

  test('a line that could be a comment or a row asks for the option', async () => {
    const content = '# export\nx,n\na,1\n# of users,2\nb,3\n';
    await expect(column(content)).rejects.toThrow(/line 4: "# of users,2" could be a comment or a row/);
    expect(await column(content, { comment: '#' })).toEqual(['a', 'b']);
    expect(await column(content, { comment: '' })).toEqual(['a', '# of users', 'b']);
    await expect(column('#,x\n1,a\n#2,b\n3,c\n')).rejects.toThrow(/line 3: .*a comment or a row/);
  });

  test("R's row names and NA, and the numbered columns of pandas, are understood", async () => {
    expect(await csv('"x" "n"\n"1" "NA" 1.5\n"2" NA NA\n').collect()).toEqual([
      { _c0: '1', x: 'NA', n: 1.5 },
      { _c0: '2', x: null, n: null },
    ]);
    expect((await column(`"x","n"\n${lines(300, () => '"Ned",1')}NA,2\n"NA",3\n`)).slice(-3)).toEqual([
      'Ned',
      null,
      'NA',
    ]);
    expect(await csv(',0,1\n0,0.5,7\n').collect()).toEqual([{ _c0: 0, 0: 0.5, 1: 7 }]);
  });

  test('names that are blank, repeated or special to JavaScript make distinct columns', async () => {
    const table = csv(',a,A,__proto__\n1,2,3,4\n');
    expect(await table.columns()).toEqual(['_c0', 'a', 'A_2', '__proto__']);
    expect(Object.values((await table.collect())[0])).toEqual([1, 2, 3, 4]);
  });

  test('a first row like the others is data, and years can name columns', async () => {
    expect(await csv('1,ann\n2,bo\n').collect()).toEqual([
      { _c0: 1, _c1: 'ann' },
      { _c0: 2, _c1: 'bo' },
    ]);
    expect(await csv('land,2019,2020\nFR,1.5,2\n').columns()).toEqual(['land', '2019', '2020']);
    expect(await csv(',x\n0,unknown\n1,2\n2,3\n').count()).toBe(3);
    expect(await csv('a,b\n').collect()).toEqual([]);
  });
});

describe('types', () => {
  test('are inferred', async () => {
    const table = csv('a,b,c,d,e,f\n1,1e3,TRUE,2024-02-29,2024-02-29 13:05:00.25+01:00,x\n');
    expect(await typesOf(table)).toEqual(['bigint', 'double', 'boolean', 'date', 'timestamp', 'string']);
    const [d, e] = [new Date('2024-02-29'), new Date('2024-02-29T12:05:00.250Z')];
    expect(await table.collect()).toEqual([{ a: 1, b: 1000, c: true, d, e, f: 'x' }]);
  });

  test.each([
    ['abc', 'string', '0', 'abc'],
    ['007', 'string', '0', '007'],
    ['0.1', 'double', 0, 0.1],
    ['9007199254740993', 'bigint', 0, 9007199254740993n],
    ['99999999999999999999', 'string', '0', '99999999999999999999'],
    ['NA', 'bigint', 0, null],
  ])('%s in the last row decides the whole column', async (last, type, first, value) => {
    const table = csv(`x,y\n${lines(3000, (i) => `${i},1`)}${last},1\n`);
    const rows = await table.collect();
    expect([(await typesOf(table))[0], rows.length, rows[0].x, rows.at(-1)!.x]).toEqual([type, 3001, first, value]);
  });

  test('a column that is empty at first gets its type from later rows', async () => {
    expect((await column(`y,x\n${lines(3000, (i) => `${i},`)}1,2.5\n`)).slice(-2)).toEqual([null, 2.5]);
  });

  test('a stray word among numbers is pointed out', async () => {
    await csv(`x,y\n${lines(20, (i) => `${i},1`)}about 5,1\n`).count();
    expect(notices.join()).toMatch(/"x" was read as text, because line 22 has "about 5"/);
  });

  test.each([
    ['x,y\n$1.50,1\n', /"x" was read as text, because line 2 has "\$1.50", with a unit/],
    ['x;y\n13.02.24;1\n', /If that is a date, .*dateFormat/],
    ['id,y\n1.5,1\n', /ids are never changed/],
    ['x,y\na,1\nb,2\nTotal,3\n', /the last row looks like totals/],
  ])('%j gets a remark', async (content, remark) => {
    await csv(content).count();
    expect(notices.join()).toMatch(remark);
  });

  test('ids are never changed', async () => {
    expect(await csv('id,userId,v\n1.10,1e5,1.10\n1.1,7,1e5\n').collect()).toEqual([
      { id: '1.10', userId: '1e5', v: 1.1 },
      { id: '1.1', userId: '7', v: 1e5 },
    ]);
  });

  test('NA is missing among numbers, and text among text', async () => {
    expect(await csv('x,y\nNA,NA\n2,FR\nn/a,null\n').collect()).toEqual([
      { x: null, y: 'NA' },
      { x: 2, y: 'FR' },
      { x: null, y: 'null' },
    ]);
    expect(await column('x,y\n-1,a\n5,b\n-1,c\n', { nullValue: '-1' })).toEqual([null, 5, null]);
  });

  test.each(['13/02/2024', '2/13/2024', '13.02.2024', '2024/02/13', '13 Feb 2024', '13-Feb-2024', 'February 13, 2024'])(
    '%s is a date',
    async (text) => {
      expect(await column(`x;y\n${text};1\n`)).toEqual([new Date('2024-02-13')]);
    },
  );

  test('an ambiguous date or number asks for the option, unless another row settles it', async () => {
    await expect(column('x,y\n01/02/2024,1\n')).rejects.toThrow(/line 2: "01\/02\/2024".*dateFormat/);
    expect(await column('x,y\n01/02/2024,1\n', { dateFormat: 'MM/dd/yyyy' })).toEqual([new Date('2024-01-02')]);
    expect((await column(`x,y\n${lines(500, () => '01/02/2024,1')}02/13/2024,1\n`))[0]).toEqual(new Date('2024-01-02'));
    await expect(column('x;y\n1.234;1\n')).rejects.toThrow(/line 2: "1.234".*decimal/);
    expect(await column('x;y\n1.234;1\n', { decimal: ',' })).toEqual([1234]);
    expect(await column('x;y\n1.234;1\n2,5;1\n')).toEqual([1234, 2.5]);
    expect(await column('x;y\n1.234;1\n2.5;1\n')).toEqual([1.234, 2.5]);
  });

  test('where points group thousands, 2.000 is not the whole number 2', async () => {
    const schema = { x: 'bigint' };
    await expect(column('x;y\n2.000;1\n', { schema })).rejects.toThrow(/line 2: .*whole numbers.*"2.000"/);
    await expect(column('x\ty\n2.000\t1\n', { schema, decimal: ',' })).rejects.toThrow('"2.000"');
    expect(await column('x;y\n2.0;1\n', { schema })).toEqual([2]);
    expect(await column('x;y\n2.000;1\n', { schema, decimal: '.' })).toEqual([2]);
  });

  test('a decimal comma in one column makes 1.234 in another ambiguous', async () => {
    await expect(column('x\ty\n1.234\t1,5\n')).rejects.toThrow(/line 2: "1.234" in column "x".*decimal/);
    expect(await column('x\ty\n1.234\t1,5\n', { decimal: ',' })).toEqual([1234]);
    expect(await column('x\ty\n1.234\t1,5\n0.5\t2,3\n')).toEqual([1.234, 0.5]);
  });

  test('a date without separators is read where one is declared', async () => {
    const options = { schema: { x: 'date' }, dateFormat: 'yyyyMMdd' };
    expect(await column('x,y\n20240213,1\n', options)).toEqual([new Date('2024-02-13')]);
  });

  test("a schema overrides them, in either form and with Spark's spellings", async () => {
    expect(await column('x,y\n1,2\n', { schema: { x: 'string' } })).toEqual(['1']);
    const name = addFile('plain.csv', '007,2\n');
    const table = spark.read.option('HEADER', 'false').schema('n INT, `a b` DOUBLE').csv(name);
    expect([await table.collect(), await typesOf(table)]).toEqual([[{ n: 7, 'a b': 2 }], ['int', 'double']]);
    expect(await column('x,y\n1,2\n', { inferSchema: false })).toEqual(['1']);
    await expect(column('score,y\n1,2\n', { schema: { scor: 'int' } })).rejects.toThrow('Did you mean "score"?');
    expect(() => csv('', { heder: true })).toThrow('Did you mean "header"?');
  });
});

describe('bad rows', () => {
  const content = `x,y\n"two\nlines",1\n${lines(1000, (i) => `a,${i}`)}short\nb,1,2\nc,oops\n`;

  test('fail the read with file, line and cause', async () => {
    const error = await csv(content)
      .count()
      .catch((thrown) => thrown);
    expect(error.message).toMatch(/csv, line 1004: this row has 1 field where the table has 2: "short".*dropmalformed/);
    expect(error.details.file.line).toBe(1004);
  });

  test('can be skipped, and are then listed', async () => {
    expect(await csv(content, { mode: 'DROPMALFORMED', schema: { y: 'int' } }).count()).toBe(1001);
    expect(notices.join()).toMatch(/3 bad rows were skipped.\nLine 1004: .*\nLine 1005: .*\nLine 1006: .*"oops"/);
  });

  test('can be kept with nulls', async () => {
    const rows = await csv(content, { mode: 'permissive', schema: { y: 'int' } }).collect();
    expect(rows.slice(-3)).toEqual([
      { x: 'short', y: null },
      { x: 'b', y: 1 },
      { x: 'c', y: null },
    ]);
  });

  test('a quote that is never closed does not swallow the rest', async () => {
    await expect(csv('x,y\n1,2\n"3,4\n5,6\n').count()).rejects.toThrow(/line 3: a quote is opened and never closed/);
  });

  test('a header that is too short is not taken for a title', async () => {
    await expect(csv('x,y\n1,2,3\n4,5,6\n').count()).rejects.toThrow(/line 2: this row has 3 fields/);
  });
});

test.each([
  ['an empty file', '', /no rows and no header/],
  ['an archive', 'PK\x03\x04rest', /ZIP archive/],
  ['a web page', '<!DOCTYPE html><p>', /web page/],
  ['JSON', '[{"a": 1}]', /spark.read.json/],
  ['a gzip file that was cut short', gzipSync('x\n1\n'.repeat(99)).subarray(0, 25), /cut short/],
])('%s is refused by name', async (_, content, message) => {
  await expect(csv(content).count()).rejects.toThrow(message);
});
