// What Python's file system asks of the kernel, by absolute path. It blocks until the reply comes.
import type { FileChange, FileStatus, Places } from '../../../engine/core/host/file-access.ts';

export interface FileService {
  places(): Places;
  status(path: string): FileStatus | undefined;
  list(path: string): string[];
  read(path: string, start: number, end: number): Uint8Array;
  /** The `to` of a rename is a path too. */
  change(path: string, change: FileChange): void;
  flush(): void;
}

export type FileRequest = { method: keyof FileService; args: unknown[] };

/** `code` is POSIX's name for a failure. */
export type FileReply = { value?: unknown; code?: string };

/** A reply's last byte says whether the rest is a file's content or JSON. */
const [JSON_TEXT, CONTENT] = [0, 1];

export function encodeReply(reply: FileReply): Uint8Array {
  const { value } = reply;
  const body = value instanceof Uint8Array ? value : new TextEncoder().encode(JSON.stringify(reply));
  const bytes = new Uint8Array(body.length + 1);
  bytes.set(body);
  bytes[body.length] = body === value ? CONTENT : JSON_TEXT;
  return bytes;
}

export function decodeReply(bytes: Uint8Array): FileReply {
  const body = bytes.subarray(0, -1);
  return bytes.at(-1) === CONTENT ? { value: body } : (JSON.parse(new TextDecoder().decode(body)) as FileReply);
}
