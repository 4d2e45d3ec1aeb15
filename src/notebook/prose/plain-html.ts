// Jupyter's prose often has HTML in it. Tags that only format text are kept, without their attributes.

const FORMATTING =
  /^(?:b|big|blockquote|br|center|code|d[dlt]|del|details|div|em|font|h[1-6]|hr|i|ins|kbd|li|mark|[ou]l|p|pre|s|small|span|strong|su[bp]|summary|t[dhrt]|table|tbody|thead|u)$/;
const PART = /<!--[^]*?-->|<(\/?)([a-z][a-z\d]*)((?:\s(?:[^<>"']|"[^"<]*"|'[^'<]*')*)?)\/?>|[<>]/gi;

export interface LinkWriters {
  link(href: string): string;
  image(source: string, description: string): string;
}

function attribute(attributes: string, name: string): string {
  const [, ...quotings] =
    new RegExp(`\\s${name}\\s*=\\s*(?:"([^"]*)"|'([^']*)'|([^\\s"']+))`, 'i').exec(attributes) ?? [];
  return (quotings.find(Boolean) ?? '').replaceAll('&amp;', '&');
}

/** Every tag in the result is written here, and every other `<` is escaped, so the rest is shown as text. */
export function plainHtml(html: string, writers: LinkWriters): string {
  return html.replace(PART, (part, slash: string, name = '', attributes: string) => {
    const tag = (name as string).toLowerCase();
    if (part.startsWith('<!--')) return '';
    if (FORMATTING.test(tag)) return `<${slash}${tag}>`;
    if (tag === 'a') return slash ? '</a>' : writers.link(attribute(attributes, 'href'));
    if (tag === 'img' && !slash) return writers.image(attribute(attributes, 'src'), attribute(attributes, 'alt'));
    return part.replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  });
}

/** Whether a tag or a comment is hidden from the reader, and not shown as text. */
export function isMarkup(tag: string): boolean {
  return !plainHtml(tag, { link: () => '', image: () => '' }).startsWith('&lt;');
}
