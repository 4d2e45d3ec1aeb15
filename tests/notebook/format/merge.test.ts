import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { uniformRandom } from '../../../bench/harness/generators.ts';
import { withIdsOf } from '../../../src/notebook/format/align.ts';
import { blankSolutions } from '../../../src/notebook/format/blank-solutions.ts';
import { mergeCells } from '../../../src/notebook/format/merge.ts';
import { parseNotebook } from '../../../src/notebook/format/parse.ts';
import { writeNotebook } from '../../../src/notebook/format/write.ts';

/** A word for each cell. Those with a capital are prose. */
const cellsOf = (words) =>
  words
    .split(' ')
    .map((source) => ({ id: `new ${source}`, kind: /^[A-Z]/.test(source) ? 'markdown' : 'code', source }));

const fence = (source: string) => '```ts\n' + source + '\n```';
const textOf = (...blocks: string[]) => `${blocks.join('\n\n')}\n`;
const merge = (base: string, authors: string, readers: string) =>
  writeNotebook(mergeCells(parseNotebook(base), parseNotebook(authors), parseNotebook(readers)));

describe('an update to a published notebook', () => {
  test.each([
    ['Intro2 task End', 'Intro mine End', 'Intro2 mine End'],
    ['Intro2 task2 End2', 'Intro mine End', 'Intro2 task2 mine End2'],
    ['Intro task End more', 'Intro task extra End', 'Intro task extra End more'],
    ['Intro End', 'Intro mine End', 'Intro mine End'],
    ['Intro End', 'Intro task End notes', 'Intro End notes'],
    ['Intro task End2', 'task End', 'task End2'],
    ['Intro fixed End', 'Intro fixed End', 'Intro fixed End'],
    ['Intro Hint task2 End', 'Intro mine End', 'Intro Hint task2 mine End'],
    ['Intro task same End', 'Intro task same End notes', 'Intro task same End notes'],
  ])('%s meets %s as %s', (authors, readers, merged) => {
    const cells = mergeCells(cellsOf('Intro task End'), cellsOf(authors), cellsOf(readers));
    expect(
      cells
        .map(({ source }) => source)
        .join(' ')
        .replaceAll('\n\n', ' '),
    ).toBe(merged);
  });

  test('cells that go on keep their ids', () => {
    const old = cellsOf('Intro task last').map((cell) => ({ ...cell, id: cell.source }));
    expect(withIdsOf(old, cellsOf('Intro Hint task2 last more')).map(({ id }) => id)).toEqual([
      'Intro',
      'new Hint',
      'task',
      'last',
      'new more',
    ]);
  });
});

describe('an answer', () => {
  const [blank, answer] = [fence('// Your code here'), fence('const total = 6')];
  const [sum, mean] = ['## Sum\n\nAdd them up.', '## Mean\n\nFind the average.'];

  test('stays below its blank, which was reworded and has a new cell above it', () => {
    const [task, reworded] = [fence('const total = undefined'), fence('const total = 0 // Use reduce')];
    const added = fence('const numbers = undefined');
    expect(merge(textOf(sum, task), textOf(sum, added, reworded), textOf(sum, answer))).toBe(
      textOf(sum, added, reworded, answer),
    );
  });

  test('stays below the half of its cell that would override it', () => {
    const data = 'const numbers = [1, 2, 3] // These are the marks of the whole class';
    const [task, solved] = [fence(`${data}\nconst total = 0`), fence(`${data}\nconst total = 6`)];
    const halves = textOf(sum, fence(data), fence('const total = 0'));
    expect(merge(textOf(sum, task), halves, textOf(sum, solved))).toBe(`${halves}\n${solved}\n`);
  });

  test('moves with its section, although every blank is the same', () => {
    expect(
      merge(
        textOf('Welcome.', sum, blank, 'Well done.', mean, blank),
        textOf('Welcome.', mean, blank, sum, blank, 'Well done.'),
        textOf('Welcome.', sum, answer, 'Well done.', mean, blank),
      ),
    ).toBe(textOf('Welcome.', mean, blank, sum, answer, 'Well done.'));
  });

  test('keeps its question when the author removes the section', () => {
    const added = fence('display(numbers)');
    expect(merge(textOf(mean, blank, sum, blank), textOf(mean, blank, added), textOf(mean, blank, sum, answer))).toBe(
      textOf(mean, blank, added, sum, answer),
    );
  });

  test('stays where the reader moved its section', () => {
    expect(
      merge(
        textOf(sum, blank, mean, blank),
        textOf(sum, 'A hint.', blank, mean, blank),
        textOf(mean, blank, sum, answer),
      ),
    ).toBe(textOf(mean, blank, sum, 'A hint.', answer));
  });

  test('in prose stays under its reworded question', () => {
    const [why, how, space] = ['Why is it slow?', 'How would you mend it?', '*Your answer here.*'];
    expect(
      merge(
        textOf(why, space, how, space),
        textOf(how, space, 'Why is it so slow?', space),
        textOf(why, 'One key is hot.', how, space),
      ),
    ).toBe(textOf(how, space, 'Why is it so slow?', 'One key is hot.'));
  });

  const lessons = readdirSync('public/lessons/solutions', { recursive: true, encoding: 'utf8' }).filter((name) =>
    name.endsWith('.md'),
  );

  test.each(lessons)('to each exercise of %s moves with its section', (name) => {
    const solved = readFileSync(`public/lessons/solutions/${name}`, 'utf8');
    const reversed = (text: string) =>
      textOf(
        ...text
          .trimEnd()
          .split(/\n\n(?=## |\*\*\d\.\*\*)/)
          .toReversed(),
      );
    const blanked = blankSolutions(solved, name).text;
    expect(merge(blanked, reversed(blanked), solved)).toBe(reversed(solved));
    expect(merge(blanked, blanked, solved)).toBe(solved);
  });
});

/** A lesson as a list of sections, from which the three texts and the right merge are all written. */
function randomLesson(seed: number) {
  const random = uniformRandom(seed);
  const below = (limit: number) => Math.floor(random() * limit);
  const chance = (probability: number) => random() < probability;
  const words = (count: number) => Array.from({ length: count }, () => `w${below(400)}`).join(' ');
  const maybe = (probability: number, block: string) => (chance(probability) ? [block] : []);
  const reworded = (text: string) => (chance(0.4) ? `${text} ${words(2)}` : text);
  const style = below(3);

  function section(id: number) {
    const name = style === 0 ? 'answer' : `answer${id}`;
    const [heading, question] = [`## Exercise ${words(2)} t${id}`, `Find the ${words(8)}.`];
    const blank = style === 1 ? '// Your code here' : `const ${name} = undefined // Your code here`;
    const setup = maybe(0.3, fence(`const data${id} = load('${words(3)}')`));
    const ending = [...maybe(0.5, `Notice ${words(6)}.`), ...maybe(0.3, 'Well done.')];
    const answer = maybe(0.7, fence(`const ${name} = solve(${id}, '${words(3)}')`));
    const notes = answer.flatMap(() => maybe(0.3, fence(`display('${words(2)}')`)));
    const newBlank = reworded(blank);
    const newStart = [
      reworded(heading),
      reworded(question),
      ...maybe(0.2, `Hint: ${words(5)}.`),
      ...setup,
      ...maybe(0.4, fence(`const extra${id} = prepare('${words(3)}')`)),
    ];
    const isBlankGone = answer.length > 0 && newBlank === blank;
    return {
      base: [heading, question, ...setup, fence(blank), ...ending],
      readers: [heading, question, ...setup, answer[0] ?? fence(blank), ...notes, ...ending],
      authors: [...newStart, fence(newBlank), ...ending],
      merged: [...newStart, ...(isBlankGone ? [] : [fence(newBlank)]), ...answer, ...notes, ...ending],
    };
  }

  const sections = Array.from({ length: 2 + below(5) }, (_, id) => section(id));
  const updated = [...sections];
  for (let swaps = below(3); swaps > 0; swaps--) {
    const [a, b] = [below(updated.length), below(updated.length)];
    [updated[a], updated[b]] = [updated[b], updated[a]];
  }
  if (chance(0.5)) {
    const added = section(9);
    updated.splice(below(updated.length + 1), 0, { ...added, merged: added.authors });
  }
  const write = (list: typeof sections, side: keyof (typeof sections)[0]) =>
    textOf('# Lesson', ...list.flatMap((each) => each[side]));
  return {
    base: write(sections, 'base'),
    readers: write(sections, 'readers'),
    authors: write(updated, 'authors'),
    merged: write(updated, 'merged'),
  };
}

test('answers stay in force under their headings as sections are added, reworded and swapped (seeds 1 to 100)', () => {
  for (let seed = 1; seed <= 100; seed++) {
    const { base, authors, readers, merged } = randomLesson(seed);
    expect(merge(base, authors, readers), `seed ${seed}`).toBe(merged);
    expect(merge(base, authors, base), `seed ${seed}, no answers`).toBe(authors);
    expect(merge(base, base, readers), `seed ${seed}, no update`).toBe(readers);
    expect(merge(authors, authors, merged), `seed ${seed}, taken twice`).toBe(merged);
  }
});

test('no cell that the reader wrote is lost or doubled, whatever both sides do (seeds 1 to 300)', () => {
  for (let seed = 1; seed <= 300; seed++) {
    const random = uniformRandom(seed);
    const below = (limit: number) => Math.floor(random() * limit);
    const base = Array.from({ length: 8 }, () => `${'aAbB'[below(4)]}${below(4)}`);
    const edited = (mark: string) => {
      const words = [...base];
      for (let edit = 0; edit < 4; edit++) {
        const taken = words.splice(below(words.length), below(2));
        words.splice(below(words.length + 1), 0, ...(below(2) ? taken : [`${mark}${edit}`]));
      }
      return words;
    };
    const [authors, readers] = [edited('theirs'), edited('mine')];
    const merged = mergeCells(cellsOf(base.join(' ')), cellsOf(authors.join(' ')), cellsOf(readers.join(' ')));
    const written = (words: string[]) => words.filter((word) => /^(mine|theirs)/.test(word)).sort();
    expect(written(merged.map(({ source }) => source)), `seed ${seed}`).toEqual(written([...authors, ...readers]));
  }
});
