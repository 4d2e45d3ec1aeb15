import type { ListenToSocket } from './reconnection.ts';

declare const WebSocketStream: new (
  url: string,
  options: { signal: AbortSignal },
) => {
  opened: Promise<{ readable: ReadableStream<string | ArrayBuffer | Uint8Array> }>;
  closed: Promise<{ closeCode: number }>;
  close(): void;
};

function contentOf(message: string | ArrayBuffer | Uint8Array): string | Uint8Array {
  return message instanceof ArrayBuffer ? new Uint8Array(message) : message;
}

const listenWithBackPressure: ListenToSocket = async (url, { onOpen, receive, signal }) => {
  const socket = new WebSocketStream(url.href, { signal });
  signal.addEventListener('abort', () => socket.close());
  const readAll = async (): Promise<void> => {
    const reader = (await socket.opened).readable.getReader();
    onOpen();
    for (let read = await reader.read(); !read.done; read = await reader.read()) await receive(contentOf(read.value));
  };
  const [{ closeCode }] = await Promise.all([socket.closed, readAll()]);
  return closeCode;
};

const listenWithoutBackPressure: ListenToSocket = (url, { onOpen, receive, signal }) => {
  const socket = new WebSocket(url);
  socket.binaryType = 'arraybuffer';
  socket.onopen = onOpen;
  socket.onmessage = ({ data }) => void receive(contentOf(data));
  signal.addEventListener('abort', () => socket.close());
  return new Promise((resolve) => (socket.onclose = ({ code }) => resolve(code)));
};

/** `requireConsent` rejects unless the user allows the server. Only `WebSocketStream` supports back-pressure. */
export function listenInBrowser(requireConsent: (url: URL) => Promise<void>): ListenToSocket {
  return async (url, listener) => {
    await requireConsent(url);
    listener.signal.throwIfAborted();
    return ('WebSocketStream' in globalThis ? listenWithBackPressure : listenWithoutBackPressure)(url, listener);
  };
}
