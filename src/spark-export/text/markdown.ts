/** Lists names in an indented code block, where Markdown interprets none of their characters. */
export function markdownBlock(names: readonly string[]): string {
  return names.map((name) => `    ${name.replace(/\p{C}/gu, ' ')}`).join('\n') || 'None.';
}

export function markdownText(text: string): string {
  return text.replace(/\p{C}/gu, ' ').replace(/[\\`*_[\]<>&#]/g, '\\$&');
}
