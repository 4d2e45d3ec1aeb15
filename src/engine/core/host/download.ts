import { KindlingError } from '../common/errors.ts';
import { formatBytes } from '../common/format.ts';

const MAX_DOWNLOAD_BYTES = 4 * 2 ** 30;
const IDLE_TIMEOUT_MS = 30_000;

export function isUrl(name: string): boolean {
  return /^https?:\/\//i.test(name);
}

export function parseUrl(name: string): URL {
  if (isUrl(name) && URL.canParse(name)) return new URL(name);
  throw new KindlingError(`"${name}" is not a web address. Give one that starts with https://.`);
}

/** No whole answer came, as when the computer is offline. */
export class UnreachableError extends KindlingError {}

export interface DownloadOptions {
  /** Ends the download, which then rejects with the signal's reason. */
  signal?: AbortSignal;
  maxBytes?: number;
}

/** Fetches a URL without cookies and as it is now, and hands its body to `keep`. `advice` is for when no answer comes. */
export async function downloadFile<T>(
  name: string,
  advice: string,
  keep: (body: ReadableStream<Uint8Array>) => Promise<T>,
  { signal, maxBytes = MAX_DOWNLOAD_BYTES }: DownloadOptions = {},
): Promise<T> {
  const url = parseUrl(name);
  const stopping = new AbortController();
  signal?.addEventListener('abort', () => stopping.abort(), { signal: stopping.signal });
  // The timer restarts with each chunk, so only a stalled download times out.
  let timer: ReturnType<typeof setTimeout> | undefined;
  const awaitMore = (): void => {
    clearTimeout(timer);
    timer = setTimeout(() => stopping.abort(), IDLE_TIMEOUT_MS);
  };
  let failure: KindlingError | undefined;
  const checkSize = (bytes: number): void => {
    if (bytes <= maxBytes) return;
    throw (failure = new KindlingError(
      `${name} is over the limit of ${formatBytes(maxBytes)} for a download. Save it as a file, and read that.`,
    ));
  };
  try {
    awaitMore();
    const response = await fetch(url, {
      cache: 'no-cache',
      credentials: 'omit',
      referrerPolicy: 'no-referrer',
      signal: stopping.signal,
    });
    if (!response.ok || !response.body) {
      throw new KindlingError(
        `${name} could not be read: the server answered ${response.status} ${response.statusText}. Check the address.`,
      );
    }
    checkSize(Number(response.headers.get('content-length')));
    let received = 0;
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller): void {
        awaitMore();
        checkSize((received += chunk.length));
        controller.enqueue(chunk);
      },
    });
    return await keep(response.body.pipeThrough(counter));
  } catch (error) {
    signal?.throwIfAborted();
    throw (
      failure ??
      (error instanceof KindlingError ? error : new UnreachableError(`${name} could not be downloaded. ${advice}`))
    );
  } finally {
    clearTimeout(timer);
    stopping.abort();
  }
}

/** Keeps each answer for later calls, and forgets a failure. Every action opens its files again. */
export function memoizeAsync<T>(load: (name: string) => Promise<T>): (name: string) => Promise<T> {
  const loads = new Map<string, Promise<T>>();
  return (name) => {
    if (!loads.has(name)) {
      loads.set(name, load(name));
      loads.get(name)!.catch(() => loads.delete(name));
    }
    return loads.get(name)!;
  };
}
