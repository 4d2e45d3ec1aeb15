import { randomBytes } from 'node:crypto';
import { deflateSync, inflateSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { mergeCells, withIdsOf } from '../../../src/notebook/format/align.ts';
import { packNotebook, unpackNotebook } from '../../../src/notebook/format/share-link.ts';
import { titleOf, withTitle } from '../../../src/notebook/format/title.ts';

/** A word for each cell. Those with a capital are prose. */
const cellsOf = (words) =>
  words
    .split(' ')
    .map((source) => ({ id: `new ${source}`, kind: /^[A-Z]/.test(source) ? 'markdown' : 'code', source }));

describe('a share link', () => {
  const markdown = '# Größe 🔥\r\n\n```ts\n1\n```\n'.repeat(50);

  test('holds the text exactly, as zlib would', async () => {
    const packed = await packNotebook(markdown);
    expect(packed).toMatch(/^1\.[\w-]+$/);
    expect(inflateSync(Buffer.from(packed.slice(2), 'base64url')).toString()).toBe(markdown);
    expect(await unpackNotebook(packed)).toBe(markdown);
  });

  test('is refused if it is damaged, newer or too large', async () => {
    const packed = await packNotebook(markdown);
    for (const damaged of [
      '',
      '1.',
      '1.%%',
      'x',
      packed.slice(0, -8),
      `${packed.slice(0, 30)}AAAA${packed.slice(34)}`,
    ]) {
      await expect(unpackNotebook(damaged)).rejects.toThrow('damaged or was cut short');
    }
    await expect(unpackNotebook(`2${packed.slice(1)}`)).rejects.toThrow('newer version');
    const bomb = deflateSync(Buffer.alloc(20 * 2 ** 20, 'a')).toString('base64url');
    await expect(unpackNotebook(`1.${bomb}`)).rejects.toThrow('over the limit of 5');
    await expect(packNotebook(randomBytes(800_000).toString('base64'))).rejects.toThrow('too large for a link');
  });
});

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
  ])('%s meets %s as %s', (authors, readers, merged) => {
    const cells = mergeCells(cellsOf('Intro task End'), cellsOf(authors), cellsOf(readers));
    expect(cells.map(({ source }) => source).join(' ')).toBe(merged);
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

test('renaming changes the first heading, or adds one', () => {
  const prose = { id: 'a', kind: 'markdown', source: 'Before\n\n# Old\n\n# Next' };
  expect(withTitle([prose], 'Costs $1')).toEqual([{ ...prose, source: 'Before\n\n# Costs $1\n\n# Next' }]);
  expect(titleOf(withTitle(cellsOf('code Text'), 'New'))).toBe('New');
});

test('a comment in a fenced block of prose is no title', () => {
  const shell = '```sh\n# Install it\nnpm ci\n```\n\n';
  const prose = (source: string) => [{ id: 'a', kind: 'markdown' as const, source }];
  expect(titleOf(prose(shell))).toBeUndefined();
  expect(withTitle(prose(`${shell}# Old`), 'New')).toEqual(prose(`${shell}# New`));
});
