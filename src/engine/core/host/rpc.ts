import { expose, wrap } from 'comlink';

export { transfer } from 'comlink';

/** An object's methods as another thread sees them. */
export type Remote<T> = {
  [K in keyof T]: T[K] extends (...args: infer A) => infer R ? (...args: A) => Promise<Awaited<R>> : never;
};

/** An object that may be on this thread or on another. */
export type Reachable<T> = {
  [K in keyof T]: T[K] extends (...args: infer A) => infer R ? (...args: A) => Promise<Awaited<R>> | Awaited<R> : never;
};

/**
 * Answers calls to the own methods of `methods`, and nothing else. Left to itself comlink lets the other side read, set
 * and call any property it can reach, and the other side may be running an untrusted notebook.
 */
export function serve<T extends object>(port: MessagePort, methods: T): void {
  const isPlainCall = ({ type, path }: { type?: unknown; path?: unknown }): boolean =>
    type === 'APPLY' && Array.isArray(path) && path.length === 1 && Object.hasOwn(methods, path[0]);
  expose(methods, {
    postMessage: (message, transferred) => port.postMessage(message, transferred ?? []),
    addEventListener: (_type, listener) =>
      port.addEventListener('message', (event) => {
        if (isPlainCall(event.data ?? {})) (listener as EventListener)(event);
      }),
    removeEventListener: () => port.close(),
    start: () => port.start(),
  });
}

/** The methods that the other end of `port` serves. Both ends of one port may serve and connect. */
export function connect<T>(port: MessagePort): Remote<T> {
  return wrap(port) as unknown as Remote<T>;
}

/**
 * A call to a dead thread would wait for ever. Through this, it gives undefined as soon as the thread is `gone`, which
 * suits orders such as "stop". A caller that needs an answer must check for one.
 */
export function whileAlive<T>(remote: Remote<T>, gone: Promise<unknown>): Remote<T> {
  const waiting = new Set<(nothing: undefined) => void>();
  let isGone = false;
  void gone.then(() => {
    isGone = true;
    for (const resolve of waiting) resolve(undefined);
  });
  const call = (name: string, args: unknown[]): Promise<unknown> =>
    new Promise((resolve, reject) => {
      if (isGone) return resolve(undefined);
      waiting.add(resolve);
      const method = (remote as Record<string, (...args: unknown[]) => Promise<unknown>>)[name];
      void method(...args)
        .then(resolve, reject)
        .finally(() => waiting.delete(resolve));
    });
  const methodNamed = (name: string | symbol): unknown =>
    typeof name === 'string' && name !== 'then' ? (...args: unknown[]) => call(name, args) : undefined;
  return new Proxy({}, { get: (_target, name) => methodNamed(name) }) as Remote<T>;
}
