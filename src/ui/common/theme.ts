import { Store } from './store.ts';

type Theme = 'light' | 'dark';

const STORAGE_KEY = 'kindling-theme';
const prefersDark = matchMedia('(prefers-color-scheme: dark)');

/** Cached, because resolving a token forces a style recalculation, which is too slow for every frame of a timeline. */
const resolvedTokens = new Map<string, string>();

export const theme = new Store<Theme>('light');

function systemTheme(): Theme {
  return prefersDark.matches ? 'dark' : 'light';
}

function apply(next: Theme): void {
  document.documentElement.dataset.theme = next;
  resolvedTokens.clear();
  theme.set(next);
}

function chosenTheme(): Theme | undefined {
  try {
    const stored = localStorage.getItem(STORAGE_KEY);
    return stored === 'light' || stored === 'dark' ? stored : undefined;
  } catch {
    // The browser is set to block storage.
    return undefined;
  }
}

export function followTheme(): void {
  const update = (): void => apply(chosenTheme() ?? systemTheme());
  prefersDark.addEventListener('change', update);
  update();
}

/** Switching to the system's theme clears the stored choice, so the page follows the system again. */
export function toggleTheme(): void {
  const next = theme.get() === 'dark' ? 'light' : 'dark';
  apply(next);
  if (next === systemTheme()) localStorage.removeItem(STORAGE_KEY);
  else localStorage.setItem(STORAGE_KEY, next);
}

/** An opaque token's colour in the present theme as `#rrggbb`, for canvas, WebGL and Monaco, which cannot read CSS. */
export function tokenColor(token: `--${string}`): string {
  if (!resolvedTokens.has(token)) resolvedTokens.set(token, resolveToken(token));
  return resolvedTokens.get(token)!;
}

function resolveToken(token: string): string {
  const probe = document.body.appendChild(document.createElement('span'));
  probe.style.color = `var(${token})`;
  const channels = getComputedStyle(probe).color.match(/\d+/g)!.slice(0, 3);
  probe.remove();
  return `#${channels.map((channel) => Number(channel).toString(16).padStart(2, '0')).join('')}`;
}
