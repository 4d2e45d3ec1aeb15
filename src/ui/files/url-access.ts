import { KindlingError } from '../../engine/errors.ts';
import { downloadFile, parseUrl } from '../../engine/host/download.ts';
import { Store } from '../store.ts';

export interface OriginQuestion {
  url: URL;
  answer(isAllowed: boolean): void;
}

export const originQuestions = new Store<OriginQuestion[]>([]);

/** Until the page is reloaded, so that a notebook opened on another day cannot use an old answer. */
const answers = new Map<string, Promise<boolean>>();

function ask(url: URL): Promise<boolean> {
  return new Promise((resolve) => {
    const question: OriginQuestion = {
      url,
      answer(isAllowed) {
        originQuestions.set(originQuestions.get().filter((other) => other !== question));
        resolve(isAllowed);
      },
    };
    originQuestions.set([...originQuestions.get(), question]);
  });
}

export function downloadBlob(name: string): Promise<Blob> {
  const advice =
    'The server may be down, or may not let other sites read it (CORS). Download the file yourself, and drop it on the page.';
  return downloadFile(name, advice, (body) => new Response(body).blob());
}

/** A cell may be a stranger's, so its first URL on each server needs the user's consent. */
export async function requireConsent(url: URL): Promise<void> {
  if (!answers.has(url.origin)) answers.set(url.origin, ask(url));
  if (await answers.get(url.origin)) return;
  const otherwise = url.protocol.startsWith('http') ? ', or add the file yourself' : '';
  throw new KindlingError(`Reading from ${url.origin} was not allowed. Reload the page to be asked again${otherwise}.`);
}

export async function downloadForCell(name: string): Promise<Blob> {
  await requireConsent(parseUrl(name));
  return downloadBlob(name);
}
