const MAX_RECENT = 256;

/**
 * What drivers have found out at some cost, by a key that covers all that it depends on, such as a file's version. Unlike
 * a block, a value outlives eviction and the loss of executors. It lasts while it is recent or anything refers to it.
 */
export class Remembered<Value extends object> {
  private readonly values = new Map<string, WeakRef<Value>>();
  private readonly recent = new Set<Value>();
  private readonly collected = new FinalizationRegistry<string>((key) => {
    if (!this.values.get(key)?.deref()) this.values.delete(key);
  });

  /** The value under `key`, which `create` makes if there is none. */
  get(key: string, create: () => Value): Value {
    let value = this.values.get(key)?.deref();
    if (!value) {
      value = create();
      this.values.set(key, new WeakRef(value));
      this.collected.register(value, key);
    }
    this.recent.delete(value);
    this.recent.add(value);
    if (this.recent.size > MAX_RECENT) this.recent.delete(this.recent.values().next().value!);
    return value;
  }
}
