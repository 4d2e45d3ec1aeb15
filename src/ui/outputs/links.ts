import { isSafeLink } from '../../notebook/prose/safe-link.ts';

const XLINK = 'http://www.w3.org/1999/xlink';

/** Leaves only links to the web, and has those open apart from the notebook. */
export function sanitizeLinks(root: Element): void {
  for (const link of root.querySelectorAll('a')) {
    const href = link.getAttributeNS(XLINK, 'href') ?? link.getAttribute('href') ?? '';
    link.removeAttributeNS(XLINK, 'href');
    if (isSafeLink(href)) link.setAttribute('href', href);
    else link.removeAttribute('href');
    link.setAttribute('target', '_blank');
    link.setAttribute('rel', 'noopener noreferrer');
  }
}
