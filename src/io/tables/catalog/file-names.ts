import { KindlingError } from '../../../engine/core/common/errors.ts';
import { checkArgument } from '../../../engine/core/common/options.ts';

/** The newest version of the stored format, which docs/storage-format.md defines. */
export const FORMAT_VERSION = 2;

/** Version 2 only adds types of column. What has none of them is written as version 1, so any release can open it. */
export const FIRST_FORMAT_VERSION = 1;

export const OFFLINE_FILE = 'offline';
export const SHARD_FILE = /^[0-9a-f]{32}\.\d{1,15}\.[0-9a-f]{12}\.piece$/;

const MAX_NAME_LENGTH = 200;
const MARKER_FILE = /^kindling-v(\d+)-(?:([0-9a-f]{12})-of-(\d+)$)?/;
/** A suffix that starts with `.draft` marks a draft, or the browser's swap file for one. */
const UNIT_FILE = /^([0-9a-f]{32})\.(\d{1,15})\.(?:[0-9a-f]{12}\.)?(piece|entry|dropped|used)(\.draft.*)?$/;

/** A file that belongs to one saved name. */
export interface UnitFile {
  name: string;
  key: string;
  /** Orders the changes to one key. For `used`, the time of the use. */
  sequence: number;
  kind: 'piece' | 'entry' | 'dropped' | 'used' | 'draft';
}

/** The file that makes a folder a node of one store. A `size` of 0 means that the store is still being initialized. */
export interface Marker {
  name: string;
  store: string;
  size: number;
}

function toHex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

export function randomId(): string {
  return toHex(crypto.getRandomValues(new Uint8Array(6)));
}

export function checkName(what: string, name: unknown): void {
  checkArgument(what, name, {
    expected: `text of 1 to ${MAX_NAME_LENGTH} characters on one line`,
    accepts: (value) =>
      typeof value === 'string' &&
      value.trim() !== '' &&
      value.length <= MAX_NAME_LENGTH &&
      !/[\p{Cc}\p{Cs}]/u.test(value),
  });
}

/** Truncates the name if the result would be too long for a table's name. */
export function withSuffix(name: string, suffix: string): string {
  return name.slice(0, MAX_NAME_LENGTH - suffix.length).replace(/\p{Cs}$/u, '') + suffix;
}

/** As in Spark, table names are case-insensitive. */
export function foldName(name: string): string {
  return name.normalize().toLowerCase();
}

/** The hash that stands for a table's name in file names, so that no name is ever part of a path. */
export async function keyOf(name: string): Promise<string> {
  const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(foldName(name)));
  return toHex(new Uint8Array(digest, 0, 16));
}

export function unitFileName(key: string, sequence: number, kind: 'entry' | 'dropped' | 'used'): string {
  return `${key}.${sequence}.${kind}`;
}

/** The name is unique to the attempt, so a task that runs twice, or outlives its job, can overwrite nothing. */
export function newShardName(key: string, sequence: number): string {
  return `${key}.${sequence}.${randomId()}.piece`;
}

export function markerName(store: string, size: number): string {
  return `kindling-v${FIRST_FORMAT_VERSION}-${store}-of-${size}`;
}

export function parseUnitFile(name: string): UnitFile | undefined {
  const [, key, sequence, kind, draft] = UNIT_FILE.exec(name) ?? [];
  return key
    ? { name, key, sequence: Number(sequence), kind: draft ? 'draft' : (kind as UnitFile['kind']) }
    : undefined;
}

export function parseMarker(name: string): Marker | undefined {
  const [, version, store, size] = MARKER_FILE.exec(name) ?? [];
  checkFormat('The storage nodes were', Number(version));
  return store ? { name, store, size: Number(size) } : undefined;
}

/** Refuses a newer format. `subject` starts the message, as in "This backup was". */
export function checkFormat(subject: string, version: number, supported = FORMAT_VERSION): void {
  if (!(version > supported)) return;
  throw new KindlingError(
    `${subject} written by a newer Kindling, in format ${version}, and this one reads format ${supported}. ` +
      'Nothing was changed. Update Kindling.',
  );
}
