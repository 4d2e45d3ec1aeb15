import { KindlingError } from '../../engine/core/common/errors.ts';
import { downloadFile, parseUrl, type DownloadOptions } from '../../engine/core/host/download.ts';
import { Store } from '../common/store.ts';

export interface OriginQuestion {
  url: URL;
  /** Who is asking for the URL, as the subject of a sentence. */
  requester: string;
  answer(isAllowed: boolean): void;
}

export const originQuestions = new Store<OriginQuestion[]>([]);

/** The answer for each origin. It lasts until a reload, so that a notebook opened another day cannot reuse it. */
const answers = new Map<string, Promise<boolean>>();

export const allowedOrigins = new Store<string[]>([]);

function ask(url: URL, requester: string): Promise<boolean> {
  return new Promise((resolve) => {
    const question: OriginQuestion = {
      url,
      requester,
      answer(isAllowed) {
        originQuestions.set(originQuestions.get().filter((other) => other !== question));
        if (isAllowed) allowedOrigins.set([...allowedOrigins.get(), url.origin]);
        resolve(isAllowed);
      },
    };
    originQuestions.set([...originQuestions.get(), question]);
  });
}

export function downloadBlob(name: string, options?: DownloadOptions): Promise<Blob> {
  const advice =
    'The server may be down, or may not let other sites read it (CORS). Download the file yourself, and drop it on the page.';
  return downloadFile(name, advice, (body) => new Response(body).blob(), options);
}

/** A cell may be untrusted, so the first request to each origin needs the user's consent. */
export async function requireConsent(url: URL, requester = 'A cell'): Promise<void> {
  if (!answers.has(url.origin)) answers.set(url.origin, ask(url, requester));
  if (await answers.get(url.origin)) return;
  const otherwise = url.protocol.startsWith('http') ? ', or add the file yourself' : '';
  throw new KindlingError(`Reading from ${url.origin} was not allowed. Reload the page to be asked again${otherwise}.`);
}

export async function downloadForCell(name: string): Promise<Blob> {
  await requireConsent(parseUrl(name));
  return downloadBlob(name);
}
