import { CancelledError, fromErrorData, toErrorData, type ErrorData } from '../../../engine/core/common/errors.ts';
import { calledFrom, type Site } from '../../../engine/core/common/site.ts';
import type { Thread } from '../../../engine/core/host/host.ts';
import { Conversation, type PythonListener } from './conversation.ts';
import { inPython } from './spellings.ts';
import { decode, encode, type References } from './wire.ts';

type Members = Record<string, unknown>;

/** `args` is null to read the member, and `member` is null to call the target itself. A null target is the root. */
type Call = [site: Site | null, target: Members | null, member: string | null, args: unknown[] | null];

type Outcome = [isReturned: true, value: unknown] | [isReturned: false, error: ErrorData];

/** Each of Python's messages also lists the handles that it has dropped. */
type Message<Body> = [dropped: number[], body: Body];

/** The kernel's end of `_kindling/bridge.py`: it lets Python use the kernel's objects, and the kernel call Python. */
export class Bridge {
  private readonly conversation: Conversation;
  private readonly held = new Map<number, unknown>();
  private lastHandle = 0;
  private readonly droppedCallbacks: number[] = [];
  private readonly unreachable = new FinalizationRegistry<number>((id) => this.droppedCallbacks.push(id));

  private readonly references: References = {
    handleOf: (value) => {
      this.held.set(++this.lastHandle, value);
      return this.lastHandle;
    },
    valueOf: (handle) => this.held.get(handle),
    functionOf: (id) => {
      const callback = (...args: unknown[]): Promise<unknown> => this.invoke(id, ...args);
      this.unreachable.register(callback, id);
      return callback;
    },
  };

  constructor(
    thread: Thread,
    private readonly root: Members,
    listener: PythonListener,
  ) {
    this.conversation = new Conversation(thread, (call) => this.answer(call), listener);
  }

  get isIdle(): boolean {
    return this.conversation.isIdle;
  }

  /** Calls a Python function, named as in `_kindling.cells:run`, or by a callback's number. */
  async invoke<T>(target: string | number, ...args: unknown[]): Promise<T> {
    const invocation = encode([this.droppedCallbacks.splice(0), target, args], this.references);
    const [isReturned, value] = this.read<Outcome>(await this.conversation.invoke(invocation));
    if (isReturned) return value as T;
    throw fromErrorData(value);
  }

  /** Raises `KeyboardInterrupt` in whatever Python is doing and, if it is insistent, again at every line of a cell. */
  interrupt({ isInsistent = false } = {}): void {
    this.conversation.interrupt(this.failure(new CancelledError()), isInsistent);
  }

  private read<Body>(bytes: Uint8Array): Body {
    const [dropped, body] = decode(bytes, this.references) as Message<Body>;
    for (const handle of dropped) this.held.delete(handle);
    return body;
  }

  private async answer(bytes: Uint8Array): Promise<Uint8Array> {
    try {
      const [site, target, member, args] = this.read<Call>(bytes);
      const value = await calledFrom(site ?? undefined, () => use(target ?? this.root, member, args));
      return encode([true, value] satisfies Outcome, this.references);
    } catch (error) {
      return this.failure(error);
    }
  }

  private failure(error: unknown): Uint8Array {
    const data = toErrorData(error);
    return encode([false, { ...data, message: inPython(data.message) }] satisfies Outcome, this.references);
  }
}

/** A member may be a path, such as `frames.collect`. */
function use(target: Members, member: string | null, args: unknown[] | null): unknown {
  let owner: unknown;
  let value: unknown = target;
  for (const name of member?.split('.') ?? []) [owner, value] = [value, (value as Members)[name]];
  if (!args) return value;
  if (typeof value !== 'function') throw new TypeError(`The kernel has no function ${member}.`);
  return Reflect.apply(value, owner, args);
}
