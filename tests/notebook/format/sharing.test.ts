import { randomBytes } from 'node:crypto';
import { deflateSync, inflateSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { parseNotebook } from '../../../src/notebook/format/parse.ts';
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
    expect(packed).toMatch(/^2\.[\w-]+$/);
    expect(inflateSync(Buffer.from(packed.slice(2), 'base64url')).toString()).toBe(markdown);
    expect(await unpackNotebook(packed)).toBe(markdown);
  });

  test('of version 1 keeps its Python fences as prose', async () => {
    const text = 'Compare:\n\n```python\nprint(1)\n```\n\n```ts\n1\n```\n';
    const kindsIn = async (packed: string) => parseNotebook(await unpackNotebook(packed)).map(({ kind }) => kind);
    expect(await kindsIn(`1.${deflateSync(text).toString('base64url')}`)).toEqual(['markdown', 'code']);
    expect(await kindsIn(await packNotebook(text))).toEqual(['markdown', 'python', 'code']);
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
    await expect(unpackNotebook(`3${packed.slice(1)}`)).rejects.toThrow('newer version');
    const bomb = deflateSync(Buffer.alloc(20 * 2 ** 20, 'a')).toString('base64url');
    await expect(unpackNotebook(`1.${bomb}`)).rejects.toThrow('over the limit of 5');
    await expect(packNotebook(randomBytes(800_000).toString('base64'))).rejects.toThrow('too large for a link');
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

test.each([
  ['The **big** `join` of [films](https://example.org) ##', 'The big join of films'],
  ['R&amp;D \\*2 <!-- draft -->', 'R&D *2'],
  ['<!-- draft -->', undefined],
])('the heading %s gives the title %s', (heading, title) => {
  expect(titleOf([{ id: 'a', kind: 'markdown', source: `# ${heading}` }])).toBe(title);
});

test.each(['2*3*4', '__init__ [a](b) #', 'R&amp;D `x` $y$ \\*'])('the name %s reads back as it was typed', (title) => {
  expect(titleOf(withTitle([], title))).toBe(title);
});
