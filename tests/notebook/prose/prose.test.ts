import { describe, expect, test } from 'vitest';
import { headingsOf, renderMarkdown } from '../../../src/notebook/prose/markdown.ts';
import { texToMathMl } from '../../../src/notebook/prose/maths.ts';

const render = (text) => renderMarkdown(text, { maths: texToMathMl });

function formulasIn(text) {
  const found = [];
  renderMarkdown(text, { maths: (tex, isDisplay) => String(found.push([tex.trim(), isDisplay])) });
  return found;
}

describe('prose', () => {
  test.each([
    ['so $a_1 * b_2 * c$ holds', [['a_1 * b_2 * c', false]]],
    [
      'so $$x$$ and $y\\$$',
      [
        ['x', true],
        ['y\\$', false],
      ],
    ],
    ['Rank:\n$$\na\n- b\n=\nc\n$$\nafter', [['a\n- b\n=\nc', true]]],
    ['- item\n  $$\n  a\n  $$', [['a', true]]],
    ['from $5 to $10, or $5-$10', []],
    ['\\$x$ and `$y$`', []],
    ['$5 for `$name`', []],
    ['$$\nnever closed', []],
  ])('finds the formulas of %j', (text, formulas) => expect(formulasIn(text)).toEqual(formulas));

  test('formulas become MathML, and a wrong one says why', () => {
    expect(render('$\\frac{1}{n}$')).toContain('<mfrac><mn>1</mn><mi>n</mi></mfrac>');
    expect(render('$\\frak{1}\\nope$')).toMatch(/<code>\$\\frak\{1\}\\nope\$<\/code>.*Unsupported function name/);
    expect(renderMarkdown('$a<b$')).toBe('<p><code>$a&lt;b$</code></p>\n');
  });

  test.each([
    '<script>alert(1)</script> <img src=x onerror=alert(1)>',
    '[a](javascript:alert(1)) [b](data:text/html,x) [c](//example.org) ![d](picture.png) [e](#open=x)',
    '$\\href{javascript:alert(1)}{x}$ $\\includegraphics{x.png}$ $\\style{position:fixed}{x}$',
    '$\\text{<img src=x>}$ $\\nope<img src=x>$ $\\color{red" onclick="x}{y}$',
    '<a href="javascript:alert(1)">a</a> <div style="position:fixed" id=x>b</div> <a href="#open=x">c</a>',
    '$\\def\\a{\\a\\a}\\a$',
    '$\\ref{share=1.abc}$ $\\eqref{x}$ $$x\\label{root}\\tag{1}$$',
  ])('%j is inert', (text) => {
    const tags = render(text)
      .match(/<[^>]*>/g)
      .join('');
    expect(tags).not.toMatch(/<(script|img)|\s(href|src|id|on\w+)=|position/);
  });

  test.each(['if a <b and c> d', 'x<a or y>z', 'RDD<U> to Pair<A>, List<P>', 'DROP TABLE <table>'])(
    '%s loses no text',
    (text) => expect(renderMarkdown(text)).toBe(`<p>${text.replaceAll('<', '&lt;').replaceAll('>', '&gt;')}</p>\n`),
  );

  test.each([
    '<a href="https://example.org/lab"><img src="https://example.org/badge.svg" alt="Open"/></a>',
    '[![Open](https://example.org/badge.svg)](https://example.org/lab)',
  ])('the badge %s leads where its link does', (text) => {
    expect(renderMarkdown(text)).toMatch(/^<p><a href="https:\/\/example.org\/lab"[^<]*>Open<\/a><\/p>/);
  });

  test('HTML formats text, and has no attributes but the addresses that Markdown may have', () => {
    expect(renderMarkdown('<details>\n<summary><b>Why</b></summary>\n\n*So.*\n\n</details>')).toBe(
      '<details>\n<summary><b>Why</b></summary>\n<p><em>So.</em></p>\n</details>',
    );
    expect(renderMarkdown('<details ontoggle=x><summary>a</summary>')).toBe('<details><summary>a</summary>');
    expect(renderMarkdown('<center style="a>b"><font color=red>List<T> &amp; <BR/></font> <b onclick=x')).toBe(
      '<center><font>List&lt;T&gt; &amp; <br></font> &lt;b onclick=x',
    );
    expect(renderMarkdown('<img src="https://example.org/a.png" alt="A <" width=5>')).not.toContain('<img');
    expect(renderMarkdown("See <a href='https://example.org/?a&amp;b' id=x>it</a>")).toBe(
      '<p>See <a href="https://example.org/?a&amp;b" target="_blank" rel="noopener noreferrer">it</a></p>\n',
    );
    expect(headingsOf('# <font size=5>Lab <b>1</b></font>: List<T>')).toEqual([{ level: 1, text: 'Lab 1: List<T>' }]);
  });

  test('a link with no scheme leads where the caller says, if that is safe', () => {
    const linked = (address) => renderMarkdown('[a](b.md)', { resolveLink: () => address });
    expect(linked('#manual=b')).toContain('<a href="#manual=b">');
    expect(linked('https://example.org/b.md')).toContain('href="https://example.org/b.md" target="_blank"');
    expect(linked('javascript:alert(1)')).toContain('<a>');
  });

  test('headings are listed as plain text', () => {
    expect(headingsOf('# The `sc` *object*\n\n~~~\n# code\n~~~\n\nNext\n---')).toEqual([
      { level: 1, text: 'The sc object' },
      { level: 2, text: 'Next' },
    ]);
  });
});
