import { listNotebooks, type NotebookContent } from '../persistence/notebook-store.ts';
import { WELCOME, type Workspace } from './workspace.ts';

/** How long the first paint waits for a linked notebook, so that another notebook does not flash up before it. */
const MAX_LINK_WAIT_MS = 300;

/** `#notebook=ID` names a stored notebook, `#share=DATA` contains a notebook, and `#open=URL` names a published one. */
const ROUTE = /^#(notebook|share|open)=(.*)$/s;

/** The notebook that the URL names, else the one saved last, else the welcome notebook. */
export async function notebookToResume(): Promise<NotebookContent> {
  if (location.hash === '#notebook=welcome') return WELCOME;
  const all = await listNotebooks();
  return all.find(({ id }) => location.hash === `#notebook=${id}`) ?? all[0] ?? WELCOME;
}

export function linkTo(route: 'share' | 'open', value: string): string {
  return `${location.origin}${location.pathname}#${route}=${value}`;
}

/** Keeps the URL's fragment pointing at the open notebook, and opens the link that the URL holds now or later. */
export async function followAddress(workspace: Workspace): Promise<void> {
  const showNotebook = (): void => {
    const hash = `#notebook=${workspace.notebook.get().id ?? 'welcome'}`;
    // Any other fragment belongs to some other part of the page.
    if (location.hash !== hash && (!location.hash || ROUTE.test(location.hash))) history.replaceState(null, '', hash);
  };
  let unsubscribe = workspace.notebook.get().autosave.state.subscribe(showNotebook);
  workspace.notebook.subscribe(() => {
    unsubscribe();
    unsubscribe = workspace.notebook.get().autosave.state.subscribe(showNotebook);
    showNotebook();
  });

  async function follow(url: string): Promise<void> {
    const [, route, value] = ROUTE.exec(new URL(url).hash) ?? [];
    if (route === 'share') await workspace.openShared(value);
    if (route === 'open') await workspace.openPublished(unescaped(value));
    if (route === 'notebook' && value !== (workspace.notebook.get().id ?? 'welcome')) {
      await (value === 'welcome' ? workspace.openWelcome() : workspace.openStored(value));
    }
    // A link that failed to open stays in the URL, so that a reload tries it again.
    if (route === 'notebook' || !workspace.problem.get()) showNotebook();
  }
  // Uses the event's URL, because a save may have reset `location.hash` before the event arrives.
  addEventListener('hashchange', ({ newURL }) => void follow(newURL));
  await Promise.race([follow(location.href), new Promise((resolve) => setTimeout(resolve, MAX_LINK_WAIT_MS))]);
}

/** The published address may be in the link verbatim, or percent-encoded as a whole. */
function unescaped(address: string): string {
  return address.includes('/') ? address : new URLSearchParams(`a=${address.replaceAll('+', '%2B')}`).get('a')!;
}
