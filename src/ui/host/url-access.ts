import { KindlingError } from '../../engine/core/common/errors.ts';
import { downloadFile, parseUrl } from '../../engine/core/host/download.ts';
import { Store } from '../common/store.ts';

export interface OriginQuestion {
  url: URL;
  /** Who wants it, to begin a sentence with. */
  asker: string;
  answer(isAllowed: boolean): void;
}

export const originQuestions = new Store<OriginQuestion[]>([]);

/** Until the page is reloaded, so that a notebook opened on another day cannot use an old answer. */
const answers = new Map<string, Promise<boolean>>();

export const allowedOrigins = new Store<string[]>([]);

function ask(url: URL, asker: string): Promise<boolean> {
  return new Promise((resolve) => {
    const question: OriginQuestion = {
      url,
      asker,
      answer(isAllowed) {
        originQuestions.set(originQuestions.get().filter((other) => other !== question));
        if (isAllowed) allowedOrigins.set([...allowedOrigins.get(), url.origin]);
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
export async function requireConsent(url: URL, asker = 'A cell'): Promise<void> {
  if (!answers.has(url.origin)) answers.set(url.origin, ask(url, asker));
  if (await answers.get(url.origin)) return;
  const otherwise = url.protocol.startsWith('http') ? ', or add the file yourself' : '';
  throw new KindlingError(`Reading from ${url.origin} was not allowed. Reload the page to be asked again${otherwise}.`);
}

export async function downloadForCell(name: string): Promise<Blob> {
  await requireConsent(parseUrl(name));
  return downloadBlob(name);
}
