import type { ListenToSocket } from './reconnection.ts';

export const listenInNode: ListenToSocket = async (url, { onOpen, receive, signal }) => {
  const { WebSocket } = await import('ws');
  signal.throwIfAborted();
  const socket = new WebSocket(url);
  signal.addEventListener('abort', () => {
    socket.close(1000);
    // A paused or stuck connection would never complete the closing handshake.
    socket.terminate();
  });
  socket.on('open', onOpen);
  socket.on('message', (message: Buffer) => {
    const room = receive(message);
    if (!room || socket.isPaused) return;
    socket.pause();
    void room.then(() => socket.resume());
  });
  return new Promise((resolve, reject) => socket.on('close', resolve).on('error', reject));
};
