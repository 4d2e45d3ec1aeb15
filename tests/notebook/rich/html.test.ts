import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { HtmlOutput } from '../../../src/api/outputs/rich-outputs.ts';
import { toHtml } from '../../../src/notebook/rich/html-text.ts';
import { htmlOutput } from '../../../src/notebook/rich/parse-html.ts';
import { checkedOutput } from '../../../src/notebook/runner/validation.ts';

const parse = (source: string) => htmlOutput(source) as HtmlOutput;

test.each([
  [
    '<table>\n <tr><th colspan=2 class=x>a &amp; b<tr><td>1<td>2</table>',
    '<table><tr><th colspan="2">a &amp; b</th></tr><tr><td>1</td><td>2</td></tr></table>',
  ],
  ['<B ONCLICK="go()">x</B><script>go("</b>")</script>', '<b>x</b>'],
  [
    '<a href="javascript:go()">a</a><a href="https://a.test/?a&b">b</a>',
    '<a>a</a><a href="https://a.test/?a&amp;b">b</a>',
  ],
  [
    '<img src="https://a.test/p.png" alt="far"><img src="/near.png">',
    '<a href="https://a.test/p.png">far</a><a>Image</a>',
  ],
  [
    '<p style="color: RGB(1, 2, 3); position: fixed; background: url(x); width: var(--a)">x',
    '<p style="color: rgb(1, 2, 3)">x</p>',
  ],
  ['<style>#a, #b { color: red } p { color: blue }</style><p id=b>x</p>', '<p style="color: red">x</p>'],
  ['<form><unknown><font color=red>x</font></unknown><button>go</button></form>', '<span style="color: red">x</span>'],
  [
    '<svg><g/></svg>x',
    `<img src="data:image/svg+xml;base64,${btoa('<svg xmlns="http://www.w3.org/2000/svg"><g/></svg>')}">x`,
  ],
])('%s keeps only what is inert', (source, kept) => {
  expect(toHtml(parse(source).nodes)).toBe(kept);
});

test('the reader is told of a script, and a terminal gets the text', () => {
  expect(parse('<h1>Sums</h1><script>1</script><table><tr><td>1<td>2<tr><td>3<td>4</table>')).toMatchObject({
    text: 'Sums\n1\t2\n3\t4',
    isIncomplete: true,
  });
});

test('whatever is parsed passes the boundary', () => {
  const parts = '<div>,</div>,<svg>,</svg>,<style>,</style>,<img src=x>,<td,>,</p>,</br>,<a href=",&lt;, x,<!--'.split(
    ',',
  );
  const sources = fc.array(fc.constantFrom(...parts, '<b>'.repeat(40)), { maxLength: 12 });
  for (const source of fc.sample(sources, { seed: 1, numRuns: 200 }))
    expect(checkedOutput(htmlOutput(source.join(''))).kind).toBe('html');
});

test('HTML of too many parts, or nested without end, is refused', () => {
  for (const source of ['<br>'.repeat(100_001), '<div>'.repeat(10_000)])
    expect(htmlOutput(source)).toMatchObject({ kind: 'notice', text: expect.stringContaining('over the limit') });
});

test('the boundary refuses a tree or an image that a kernel made up', () => {
  const element = { tag: 'a', attributes: {}, style: {}, children: [] as unknown[] };
  const circle = { ...element, children: [] as unknown[] };
  circle.children.push(circle, circle);
  const kindOf = (node: unknown) => checkedOutput({ kind: 'html', text: '', nodes: [node] }).kind;
  expect(kindOf(element)).toBe('html');
  const changes = [
    { tag: 'script' },
    { attributes: { href: 'javascript:go()' } },
    { attributes: { dangerouslySetInnerHTML: 'x' } },
    { tag: 'img', attributes: { src: 'https://a.test/p.png' } },
    { style: { background: 'url(https://a.test)' } },
    { children: [null] },
    circle,
  ];
  for (const change of changes) expect(kindOf({ ...element, ...change })).toBe('error');
  expect(checkedOutput({ kind: 'image', mediaType: 'text/html', base64: '', text: '' }).kind).toBe('error');
});
