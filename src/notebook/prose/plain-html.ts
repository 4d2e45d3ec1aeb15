// Jupyter's prose often has HTML in it. Tags that only format text are kept, without their attributes.

const FORMATTING =
  /^(?:b|big|blockquote|br|center|code|d[dlt]|del|details|div|em|font|h[1-6]|hr|i|ins|kbd|li|mark|[ou]l|p|pre|s|small|span|strong|su[bp]|summary|t[dhrt]|table|tbody|thead|u)$/;
const PART = /<!--[^]*?-->|<(\/?)([a-z][a-z\d]*)((?:\s(?:[^<>"']|"[^"<]*"|'[^'<]*')*)?)\/?>|[<>]/gi;
/** Other words after a name, as in `a <b and c> d`, are no attributes. */
const ATTRIBUTES = /^\s*(?:\/?$|[\w:-]+\s*=|(?:open|noshade|nowrap|compact|reversed)\b)/i;
const NEEDS_NO_END = /^(?:br|BR|hr|HR|center|d[dt]|li|p|t[dhr])$/;

export interface LinkWriters {
  link(href: string): string;
  image(source: string, description: string): string;
}

function attribute(attributes: string, name: string): string {
  const [, ...quotings] =
    new RegExp(`\\s${name}\\s*=\\s*(?:"([^"]*)"|'([^']*)'|([^\\s"']+))`, 'i').exec(attributes) ?? [];
  return (quotings.find(Boolean) ?? '').replaceAll('&amp;', '&');
}

function asText(part: string): string {
  return part.replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** Gives a test for the tags in a line of `prose` that are words, since they never end: `RDD<U>`, `DROP TABLE <table>`. */
export function placeholdersIn(prose: string): (tag: string) => boolean {
  const ended = new Set(Array.from(prose.matchAll(/<\/(\w+)/g), ([, name]) => name.toLowerCase()));
  return (tag) => {
    const name = /^<(\w+)>$/.exec(tag)?.[1];
    return name !== undefined && !NEEDS_NO_END.test(name) && !ended.has(name.toLowerCase());
  };
}

/** Every tag in the result is written here, and every other `<` is escaped, so the rest is shown as text. */
export function plainHtml(html: string, writers: LinkWriters): string {
  return html.replace(PART, (part, slash: string, name = '', attributes: string) => {
    const tag = (name as string).toLowerCase();
    if (part.startsWith('<!--')) return '';
    if (!ATTRIBUTES.test(attributes ?? '')) return asText(part);
    if (FORMATTING.test(tag)) return `<${slash}${tag}>`;
    if (tag === 'a') return slash ? '</a>' : writers.link(attribute(attributes, 'href'));
    if (tag === 'img' && !slash) return writers.image(attribute(attributes, 'src'), attribute(attributes, 'alt'));
    return asText(part);
  });
}

/** Whether a tag or a comment is hidden from the reader, and not shown as text. */
export function isMarkup(tag: string): boolean {
  return !plainHtml(tag, { link: () => '', image: () => '' }).startsWith('&lt;');
}
