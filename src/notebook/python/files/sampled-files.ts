// The files as Python sees them. Under the sample dial, what it writes lives apart as what Spark writes does: a name
// stands for the sample's version if there is one, and no file of the full data is changed or removed.
import type { Session } from '../../../api/session/session.ts';
import { accessError, type FileAccess, type FileChange } from '../../../engine/core/host/file-access.ts';
import { childOf } from '../../../engine/core/host/file-names.ts';
import { isSample as isBundled } from '../../../engine/core/host/host.ts';
import { fractionInName, sampleFileName, sampleName } from '../../../engine/sampling/sample-names.ts';
import { remoteAccess } from './remote-access.ts';

const COPIED_AT_ONCE = 2 ** 23;

/** Python's files at one position of the dial. */
class SampledFiles implements FileAccess {
  /** What the program has removed. It stays on the host, and only Python no longer sees it. */
  private readonly hidden = new Set<string>();
  /** By name, what records a changed file as the sample's. A record holds for one content, so it is made late. */
  private readonly commits = new Map<string, () => Promise<void>>();

  constructor(
    private readonly host: FileAccess,
    private readonly session: Session,
    private readonly fraction: number,
  ) {}

  places = () => this.host.places();

  async status(name: string) {
    const stored = await this.locate(name);
    return this.hidden.has(stored) ? undefined : this.host.status(stored);
  }

  async list(folder: string): Promise<string[]> {
    const stored = await this.locate(folder);
    const shown = (await this.host.list(stored)).filter((entry) => !this.hidden.has(childOf(stored, entry)));
    return [...new Set(shown.map((entry) => entry.replace(sampleName('', this.fraction), '')))];
  }

  async read(name: string, start: number, end: number): Promise<Uint8Array> {
    return this.host.read(await this.locate(name), start, end);
  }

  async change(name: string, change: FileChange): Promise<void> {
    if (isBundled(childOf(name, ''))) return this.host.change(name, change);
    const stored = await this.locate(name);
    const isApart = fractionInName(stored) !== undefined;
    switch (change.kind) {
      case 'makeFolder':
        // A folder holds no data, so the sample shares it.
        if (!this.hidden.delete(stored) || !(await this.host.status(stored))) await this.host.change(stored, change);
        return;
      case 'write':
      case 'resize': {
        const target = await this.destinationOf(name, stored);
        if (!isApart && (change.kind === 'write' || change.size > 0)) await this.copy(stored, target);
        return this.host.change(target, change);
      }
      case 'rename':
        if (!isApart) {
          const message = `"${name}" was not written on this sample, so it is not renamed while the dial is turned.`;
          throw accessError('EACCES', `${message} Copy it, or turn the dial to the full data.`);
        }
        await this.host.change(stored, {
          ...change,
          to: await this.destinationOf(change.to, await this.locate(change.to)),
        });
        break;
      case 'removeFile':
      case 'removeFolder':
        if (isApart) await this.host.change(stored, change);
        else if (change.kind === 'removeFolder' && (await this.list(name)).length > 0) throw accessError('ENOTEMPTY');
        else if (change.kind === 'removeFile')
          this.session.notify('While the sample dial is turned, what Python removes of the full data is only hidden.');
    }
    this.commits.delete(name);
    this.hidden.add(name);
  }

  async flush(): Promise<void> {
    await this.host.flush();
    for (const commit of this.commits.values()) await commit();
    this.commits.clear();
  }

  /** The name on the host. The sample's version of a folder, which Spark writes, holds all that is within it. */
  private async locate(name: string): Promise<string> {
    if (name === '' || isBundled(name) || fractionInName(name) !== undefined) return name;
    for (const { index } of name.matchAll(/(?<=[^/])(?=\/|$)/g)) {
      const version = sampleFileName(name.slice(0, index), this.fraction);
      if (await this.host.status(version)) return version + name.slice(index);
    }
    return name;
  }

  private async destinationOf(name: string, stored: string): Promise<string> {
    const version = sampleFileName(name, this.fraction);
    if (fractionInName(stored) !== undefined && (stored !== version || this.commits.has(name))) return stored;
    const { dial, origin } = this.session;
    const context = dial.contextOf(origin);
    const file = { kind: 'file', name } as const;
    // Python's files know no trials of a search.
    const outer = { ...context, scopes: [] };
    const destination = await dial.names.destinationOf(file, dial.sampleOfValues(outer), 'overwrite', outer);
    this.commits.set(name, () => destination.commit());
    return destination.name;
  }

  private async copy(from: string, to: string): Promise<void> {
    await this.host.change(to, { kind: 'resize', size: 0 });
    const size = (await this.host.status(from))?.size ?? 0;
    for (let position = 0; position < size; position += COPIED_AT_ONCE) {
      const bytes = (await this.host.read(from, position, position + COPIED_AT_ONCE)).slice();
      await this.host.change(to, { kind: 'write', position, bytes });
    }
  }
}

/** The dial makes its names anew whenever it is turned. */
const byPosition = new WeakMap<object, SampledFiles>();

export function filesOf(session: Session): FileAccess {
  const { names, fraction } = session.dial;
  const host = remoteAccess(session.engine);
  if (fraction === undefined) return host;
  if (!byPosition.has(names)) byPosition.set(names, new SampledFiles(host, session, fraction));
  return byPosition.get(names)!;
}
