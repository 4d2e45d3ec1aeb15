import { base64 } from '@scure/base';
import { Parser } from 'htmlparser2';
import type { Output } from '../../api/outputs/output.ts';
import type { HtmlElement, HtmlNode } from '../../api/outputs/rich-outputs.ts';
import { formatCount } from '../../engine/core/common/format.ts';
import { ALLOWED_TAGS, isAllowedAttribute, isAllowedStyle, MAX_HTML_DEPTH, MAX_HTML_NODES } from './allowed-html.ts';
import { plainText } from './html-text.ts';

const MAX_CHARACTERS = 16 * 2 ** 20;

/** Left out with all that they hold, and the reader is told. Any other unknown element gives way to its content. */
const ACTIVE_TAGS = new Set('script iframe object embed applet video audio canvas select textarea button'.split(' '));
const UNSHOWN_TAGS = new Set(['style', 'title', 'template', 'svg']);

const RENAMED_TAGS = new Map(
  Object.entries({ font: 'span', tt: 'code', samp: 'code', center: 'div', section: 'div', figure: 'div' }),
);

/** Text directly in these can only be the indentation of the source. */
const TABLE_FRAMES = new Set(['table', 'thead', 'tbody', 'tfoot', 'tr', 'colgroup']);

type Attributes = Record<string, string | undefined>;

function allowedStyle(declarations: string): HtmlElement['style'] {
  const pairs = declarations.split(';').map((declaration) => declaration.toLowerCase().split(':'));
  const trimmed = pairs.map(([property, value = '']) => [property.trim(), value.replace('!important', '').trim()]);
  return Object.fromEntries(trimmed.filter(([property, value]) => isAllowedStyle(property, value)));
}

function allowedElement(tag: string, given: Attributes): HtmlElement {
  const { src = '', alt, align = '', color = '', style = '' } = given;
  // Fetching a remote image would tell its server who opened the notebook, so it becomes a link.
  if (tag === 'img' && !isAllowedAttribute(tag, 'src', src))
    return { ...allowedElement('a', { href: src }), children: [alt || 'Image'] };
  const attributes = Object.entries(given).filter(([name, value = '']) => isAllowedAttribute(tag, name, value));
  return {
    tag,
    attributes: Object.fromEntries(attributes) as HtmlElement['attributes'],
    style: allowedStyle(`text-align:${align};color:${color};${style}`),
    children: [],
  };
}

/** Of a style sheet only the rules for ids are kept, which is how pandas's `Styler` colours its cells. */
function applyRules(sheet: string, elementsById: Map<string, HtmlElement>): void {
  for (const rule of sheet.split('}')) {
    const [selectors, declarations = ''] = rule.split('{');
    const style = allowedStyle(declarations);
    for (const selector of selectors.split(',')) Object.assign(elementsById.get(selector.trim())?.style ?? {}, style);
  }
}

/** An `img` shows SVG only if it names its namespace, which it need not inside HTML. */
function svgAsImage(markup: string, { xmlns }: Attributes): HtmlElement {
  const whole = xmlns ? markup : `<svg xmlns="http://www.w3.org/2000/svg"${markup.slice('<svg'.length)}`;
  return allowedElement('img', { src: `data:image/svg+xml;base64,${base64.encode(new TextEncoder().encode(whole))}` });
}

class TreeBuilder {
  readonly root = allowedElement('div', {});
  isIncomplete = false;
  nodeCount = 0;
  /** For each open tag, the element that takes its content. */
  private readonly open = [this.root];
  private readonly elementsById = new Map<string, HtmlElement>();
  private hidden: { tag: string; attributes: Attributes; depth: number; start: number } | undefined;
  private sheet = '';
  private readonly parser: Parser = new Parser({
    onopentag: (tag, attributes) => this.enter(tag, attributes),
    ontext: (text) => this.addText(text),
    onclosetag: () => this.leave(),
  });

  constructor(private readonly source: string) {
    this.parser.end(source);
    applyRules(this.sheet, this.elementsById);
  }

  private get parent(): HtmlElement {
    return this.open.at(-1)!;
  }

  private enter(written: string, attributes: Attributes): void {
    const tag = RENAMED_TAGS.get(written) ?? written;
    const depth = this.open.length;
    if (!this.hidden && (ACTIVE_TAGS.has(tag) || UNSHOWN_TAGS.has(tag))) {
      this.hidden = { tag, attributes, depth, start: this.parser.startIndex };
      this.isIncomplete ||= ACTIVE_TAGS.has(tag);
    }
    if (depth > MAX_HTML_DEPTH * MAX_HTML_DEPTH) this.giveUp();
    if (this.hidden || !ALLOWED_TAGS.has(tag) || depth >= MAX_HTML_DEPTH - 1) return void this.open.push(this.parent);
    const element = allowedElement(tag, written === 'center' ? { ...attributes, align: written } : attributes);
    if (attributes.id) this.elementsById.set(`#${attributes.id}`, element);
    this.add(element);
    this.open.push(element);
  }

  private leave(): void {
    // A source that ends inside a tag closes what it never opened.
    if (this.open.length > 1) this.open.pop();
    const { hidden } = this;
    if (hidden?.depth !== this.open.length) return;
    this.hidden = undefined;
    if (hidden.tag === 'svg')
      this.add(svgAsImage(this.source.slice(hidden.start, this.parser.endIndex + 1), hidden.attributes));
  }

  private addText(text: string): void {
    if (this.hidden?.tag === 'style') this.sheet += text;
    const { tag, children } = this.parent;
    if (this.hidden || (TABLE_FRAMES.has(tag) && text.trim() === '')) return;
    const last = children.at(-1);
    if (typeof last === 'string') children[children.length - 1] = last + text;
    else this.add(text);
  }

  private add(node: HtmlNode): void {
    this.parent.children.push(node);
    this.nodeCount += 1 + (typeof node === 'string' ? 0 : node.children.length);
    if (this.nodeCount > MAX_HTML_NODES) this.giveUp();
  }

  /** The parser takes time by the square of the depth. */
  private giveUp(): void {
    this.nodeCount = Infinity;
    this.parser.pause();
  }
}

/** What may be shown of any HTML. `text` is its plain form, if its maker has one. */
export function htmlOutput(source: string, text?: string): Output {
  const tree = source.length <= MAX_CHARACTERS ? new TreeBuilder(source) : undefined;
  if (!tree || tree.nodeCount > MAX_HTML_NODES) {
    const limits = `${formatCount(MAX_HTML_NODES)} parts and ${formatCount(MAX_CHARACTERS)} characters`;
    return {
      kind: 'notice',
      text: `This HTML is not shown, since it is over the limit of ${limits}. Show fewer rows.`,
    };
  }
  const { root, isIncomplete } = tree;
  return { kind: 'html', nodes: root.children, text: text ?? plainText(root.children), isIncomplete };
}
