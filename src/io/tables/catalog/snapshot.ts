import { KindlingError } from '../../../engine/core/common/errors.ts';
import { shardCount } from '../coding/policies.ts';
import type { Folder } from '../nodes/folder.ts';
import { folderOf } from '../nodes/open-folder.ts';
import type { NodeAddress } from '../nodes/storage-host.ts';
import { mapBlocks, unpackEntry, type Unit } from './entry.ts';
import { OFFLINE_FILE, parseMarker, parseUnitFile, type Marker, type UnitFile } from './file-names.ts';

/** A `blank` node is a folder without a marker: a new disk, a wiped one, or the mount point of an absent one. */
export type NodeState = 'online' | 'offline' | 'blank' | 'unreachable';

export interface NodeSnapshot {
  address: NodeAddress;
  folder: Folder;
  state: NodeState;
  markers: Marker[];
  names: string[];
}

export type LocatedFile = UnitFile & { node: NodeSnapshot };

/** The newest entry of a name, with the node on which each shard was found. */
export interface LocatedEntry {
  unit: Unit;
  key: string;
  sequence: number;
  nodes: NodeAddress[];
  /** The bytes of the entry, as stored. */
  packed: Uint8Array<ArrayBuffer>;
  copies: number;
}

export const MIN_NODES = shardCount('replicated');

async function snapshotNode(address: NodeAddress): Promise<NodeSnapshot> {
  const folder = folderOf(address);
  const names = await folder.list().catch(() => undefined);
  if (!names) return { address, folder, state: 'unreachable', markers: [], names: [] };
  const markers = names.flatMap((name) => parseMarker(name) ?? []);
  if (names.includes(OFFLINE_FILE)) return { address, folder, state: 'offline', markers, names: [] };
  return { address, folder, state: markers.length > 0 ? 'online' : 'blank', markers, names };
}

/**
 * The files on the nodes at one moment, like the block reports of HDFS. Every node has a copy of the catalog. A change
 * is committed once `writeQuorum` nodes have it, and any read quorum includes one of those, so the stale entries of a
 * node that was away are never taken for the newest.
 */
export class StoreSnapshot {
  readonly online: NodeSnapshot[];
  /** How many nodes the store has, absent ones too; 0 before its first use. */
  readonly size: number;
  readonly store: string | undefined;
  readonly writeQuorum: number;
  private readonly files = new Map<string, LocatedFile[]>();

  static async of(addresses: NodeAddress[]): Promise<StoreSnapshot> {
    return new StoreSnapshot(await Promise.all(addresses.map(snapshotNode)));
  }

  private constructor(readonly nodes: NodeSnapshot[]) {
    const markers = nodes.flatMap((node) => node.markers);
    this.online = nodes.filter(({ state }) => state === 'online');
    this.size = Math.max(0, ...markers.map(({ size }) => size));
    this.store = markers.at(0)?.store;
    this.writeQuorum = Math.max(MIN_NODES, Math.floor(this.size / 2) + 1);
    this.checkOneStore();
    for (const node of nodes) {
      for (const file of node.names.flatMap((name) => parseUnitFile(name) ?? [])) {
        if (!this.files.has(file.key)) this.files.set(file.key, []);
        this.files.get(file.key)!.push({ ...file, node });
      }
    }
  }

  get keys(): string[] {
    return [...this.files.keys()];
  }

  get isComplete(): boolean {
    return this.online.length >= this.size;
  }

  get canRead(): boolean {
    return this.online.length > this.size - this.writeQuorum;
  }

  get canWrite(): boolean {
    return this.online.length >= this.writeQuorum;
  }

  filesOf(key: string): LocatedFile[] {
    return this.files.get(key) ?? [];
  }

  /** The copies of a key's newest record: an entry or a tombstone. */
  newest(key: string): LocatedFile[] {
    const records = this.filesOf(key).filter(({ kind }) => kind === 'entry' || kind === 'dropped');
    const sequence = records.reduce((max, file) => Math.max(max, file.sequence), 0);
    return records.filter((file) => file.sequence === sequence);
  }

  /** At least the present time, so that it also follows an unfinished change that only an absent node has seen. */
  nextSequence(key: string): number {
    return this.filesOf(key).reduce((min, { sequence }) => Math.max(min, sequence + 1), Date.now());
  }

  /** If the newest entry is `unreadable`, an older one is not used instead, since it would give outdated rows. */
  async find(key: string): Promise<LocatedEntry | 'absent' | 'unreadable'> {
    const copies = this.newest(key);
    if (copies.at(0)?.kind !== 'entry') return 'absent';
    const nodes = this.nodes.map(({ address }) => address);
    for (const { node, name, sequence } of copies) {
      const packed = await node.folder.read(name).catch(() => undefined);
      const unit = packed && (await unpackEntry(name, packed));
      if (unit) return { unit: this.locate(key, unit), key, sequence, nodes, packed, copies: copies.length };
    }
    return 'unreadable';
  }

  /** `failure` starts the message, as in 'The table "t" cannot be read'. */
  tooFewNodes(failure: string): KindlingError {
    const absent = this.nodes.filter(({ state }) => state !== 'online');
    const listed = absent.map(({ address, state }) => `${address.name} is ${state}`);
    if (this.nodes.length < this.size) listed.push(`${this.size - this.nodes.length} cannot be found`);
    const remedy = this.canRead ? 'spark.storage.repair()' : 'spark.storage.repair({ acceptLoss: true })';
    return new KindlingError(
      `${failure}: only ${this.online.length} of the ${this.size} storage nodes are online (${listed.join(', ')}), ` +
        `and pieces or later changes may be on the others. Bring them back or, if they are gone for good, run ${remedy}.`,
    );
  }

  private locate(key: string, unit: Unit): Unit {
    const places = new Map(this.filesOf(key).map(({ name, node }) => [name, node.address]));
    return mapBlocks(unit, (block) => ({
      ...block,
      pieces: block.pieces.map((shard) => ({ ...shard, at: places.get(shard.file) })),
    }));
  }

  private checkOneStore(): void {
    const first = this.nodes.find(({ markers }) => markers.length > 0);
    const foreign = this.nodes.find(({ markers }) => markers.some(({ store }) => store !== this.store));
    if (!foreign) return;
    throw new KindlingError(
      `The storage nodes ${first!.address.name} and ${foreign.address.name} belong to different stores. ` +
        'Nothing was changed. Use the nodes of one store only.',
    );
  }
}
