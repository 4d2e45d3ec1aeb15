const SAFE_LINK = /^(https?:\/\/|mailto:)/i;

export function isSafeLink(href: string): boolean {
  return SAFE_LINK.test(href);
}
