import { hex } from '@scure/base';
import type { Lockfile, LockfilePackage } from 'pyodide';
import { KindlingError, toErrorData } from '../../engine/core/common/errors.ts';
import { MAX_REPLY_BYTES } from '../../engine/core/executor/service-calls.ts';
import { downloadFile } from '../../engine/core/host/download.ts';
import type { FoundPackage, PackageRequest } from '../../engine/python/package-requests.ts';
import { packageNamed, packageWithModule, PYODIDE_SITE, wheelsFor } from './lock-file.ts';
import type { Wheel, WheelStore } from './wheel-store.ts';

const MAX_WHEEL_BYTES = 256 * 2 ** 20;

export interface LoadedWheel extends Wheel {
  content: Blob;
}

async function isGenuine(content: Blob, { sha256 }: Wheel): Promise<boolean> {
  return hex.encode(new Uint8Array(await crypto.subtle.digest('SHA-256', await content.arrayBuffer()))) === sha256;
}

/** Gets the wheels in Pyodide's lock file: those kept earlier, else the host's, else Pyodide's if the user agrees. */
export class PackageLoader {
  private lock: Lockfile | undefined;
  /** By name. Every interpreter asks for the same ones, often at once. */
  private readonly contents = new Map<string, Promise<Blob>>();

  constructor(
    private readonly store: WheelStore,
    private readonly site = PYODIDE_SITE,
  ) {}

  /** The request comes from a cell, which can so reach nothing but what the lock file lists. */
  async answer(request: PackageRequest): Promise<Uint8Array> {
    if ('module' in request) return new TextEncoder().encode(JSON.stringify(await this.find(request.module)));
    const content = await this.contents.get(request.wheel)!;
    return new Uint8Array(await content.slice(request.offset, request.offset + MAX_REPLY_BYTES).arrayBuffer());
  }

  /** Loads a package, by its own name or that of its module, with all that it depends on. */
  async load(name: string): Promise<LoadedWheel[]> {
    const lock = await this.lockFile();
    const entry = packageNamed(lock, name) ?? packageWithModule(lock, name);
    if (!entry) throw new KindlingError(`"${name}" is not among the packages that Pyodide has built for the browser.`);
    return this.loadAll(lock, entry);
  }

  private async lockFile(): Promise<Lockfile> {
    return (this.lock ??= await this.store.readLockFile());
  }

  private async find(module: string): Promise<FoundPackage> {
    try {
      const lock = await this.lockFile();
      const entry = packageWithModule(lock, module);
      if (!entry) return {};
      const wheels = await this.loadAll(lock, entry);
      return { wheels: wheels.map(({ name, content }) => ({ name, bytes: content.size })) };
    } catch (error) {
      return { failure: toErrorData(error).message };
    }
  }

  private async loadAll(lock: Lockfile, entry: LockfilePackage): Promise<LoadedWheel[]> {
    const load = async (wheel: Wheel): Promise<LoadedWheel> => {
      if (!this.contents.has(wheel.name)) {
        this.contents.set(wheel.name, this.obtain(wheel, entry.name));
        this.contents.get(wheel.name)!.catch(() => this.contents.delete(wheel.name));
      }
      return { ...wheel, content: await this.contents.get(wheel.name)! };
    };
    // All settle first, so that the same state always gives the same message.
    const loads = wheelsFor(lock, entry, this.site).map(load);
    await Promise.allSettled(loads);
    return Promise.all(loads);
  }

  private async obtain(wheel: Wheel, wanted: string): Promise<Blob> {
    const kept = await this.store.readKept(wheel);
    if (kept && (await isGenuine(kept, wheel))) return kept;
    const hosted = await this.store.readHosted(wheel);
    const content =
      hosted && (await isGenuine(hosted, wheel))
        ? hosted
        : await this.download(wheel, wanted).catch((error: Error) => {
            if (!hosted && !kept) throw error;
            const cause = `The copy of ${wheel.name} that is here is damaged, or from another release of Pyodide.`;
            throw new KindlingError(`${cause} ${error.message}`);
          });
    await this.store.keep(wheel, content);
    return content;
  }

  private async download(wheel: Wheel, wanted: string): Promise<Blob> {
    await this.store.requireConsent(wheel.url, wanted);
    const advice = 'A package needs a connection the first time that it is imported.';
    const toBlob = (body: ReadableStream<Uint8Array>): Promise<Blob> => new Response(body).blob();
    const content = await downloadFile(wheel.url.href, advice, toBlob, { maxBytes: MAX_WHEEL_BYTES });
    if (await isGenuine(content, wheel)) return content;
    throw new KindlingError(
      `${wheel.url.href} does not have the hash that Pyodide's lock file lists, so it was not used. ` +
        'A proxy, or a network that wants a login, may have changed it.',
    );
  }
}
