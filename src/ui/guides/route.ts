import { useSyncExternalStore } from 'react';

/** `#lessons` is the gallery, and `#manual`, `#manual=graphs` or `#manual=graphs/limits` a place in the manual. */
const ROUTE = /^#(?:(lessons)|manual(?:=([\w-]+)(?:\/(.*))?)?)$/;

type GuideRoute = { guide: 'lessons' } | { guide: 'manual'; page?: string; anchor?: string };

function subscribe(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

export function useGuideRoute(): GuideRoute | undefined {
  const [match, isGallery, page, anchor] = ROUTE.exec(useSyncExternalStore(subscribe, () => location.hash)) ?? [];
  if (!match) return undefined;
  return isGallery ? { guide: 'lessons' } : { guide: 'manual', page, anchor };
}

export function manualLink(page: string, anchor?: string): string {
  return `#manual=${page}${anchor ? `/${anchor}` : ''}`;
}

/** Prose may link to the gallery, the manual or a published notebook. None of these runs any code. */
export function linkWithinApp(href: string): string | undefined {
  return ROUTE.test(href) || href.startsWith('#open=') ? href : undefined;
}
