import { listNotebooks, type NotebookContent } from '../persistence/notebook-store.ts';
import { WELCOME, type Workspace } from './workspace.ts';

/** A link that opens quickly should not show another notebook first. */
const FIRST_PAINT_WAIT_MS = 300;

/** `#notebook=ID` is a stored notebook, `#share=DATA` holds one, and `#open=ADDRESS` names a published one. */
const ROUTE = /^#(notebook|share|open)=(.*)$/s;

/** The notebook that the address names, else the one saved last, else the welcome notebook. */
export async function notebookToResume(): Promise<NotebookContent> {
  if (location.hash === '#notebook=welcome') return WELCOME;
  const all = await listNotebooks();
  return all.find(({ id }) => location.hash === `#notebook=${id}`) ?? all[0] ?? WELCOME;
}

export function linkTo(route: 'share' | 'open', value: string): string {
  return `${location.origin}${location.pathname}#${route}=${value}`;
}

/** Keeps the address on the open notebook, and opens the link that it has now or is given later. */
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
    // A link that failed stays, so that a reload tries it again.
    if (route === 'notebook' || !workspace.problem.get()) showNotebook();
  }
  // A save may put the open notebook's address back before this event comes.
  addEventListener('hashchange', ({ newURL }) => void follow(newURL));
  await Promise.race([follow(location.href), new Promise((resolve) => setTimeout(resolve, FIRST_PAINT_WAIT_MS))]);
}

/** The address may stand in the link as it is, or be escaped as a whole. */
function unescaped(address: string): string {
  return address.includes('/') ? address : new URLSearchParams(`a=${address.replaceAll('+', '%2B')}`).get('a')!;
}
