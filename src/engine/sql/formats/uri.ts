// URLs as `java.net.URI` reads them, by RFC 2396. The platform's `URL` normalises and accepts much more.

export interface Uri {
  scheme?: string;
  authority?: string;
  userInfo?: string;
  host?: string;
  path?: string;
  query?: string;
  fragment?: string;
}

/** Letters, digits, the marks, escapes, the visible characters beyond ASCII, and `more`. */
function textOf(more: string): RegExp {
  return new RegExp(`^(?:[\\w\\-.!~*'()${more}]|%[\\da-fA-F]{2}|[^\\x00-\\x9f\\p{Z}])*$`, 'u');
}

const ANY_PART = textOf(';/?:@&=+$,[\\]');
const PATH = textOf(';/:@&=+$,');
const USER_INFO = textOf(';:&=+$,');
const REGISTRY = textOf(';:@&=+$,');
const PARTS = /^(?:([^:/?#]*):)?((?:\/\/([^/?#]*))?([^?#]*)(?:\?([^#]*))?)(?:#([^]*))?$/;
const SERVER = /^(?:([^@]*)@)?(\[[^\]]*\]|[^:]*)(?::(\d*))?$/;
const MAX_PORT = 2 ** 31 - 1;

function isHost(host: string): boolean {
  if (host.startsWith('[')) return URL.canParse(`http://${host.replace(/%[\w.]+\]/, ']')}`);
  if (/^\d+(\.\d+){3}$/.test(host)) return host.split('.').every((byte) => Number(byte) <= 255);
  const labels = host.replace(/\.$/, '').split('.');
  const isLabel = (label: string): boolean => /^(?!-)[a-z\d-]+(?<!-)$/i.test(label);
  return labels.every(isLabel) && (labels.length === 1 || /^[a-z]/i.test(labels.at(-1)!));
}

/** An authority that is no valid server, such as one with an underscore, may still be the name of a registry. */
function parseAuthority(authority: string): Uri | undefined {
  const [server, userInfo, host, port] = SERVER.exec(authority) ?? [];
  const isServer = server && isHost(host) && USER_INFO.test(userInfo ?? '') && Number(port ?? 0) <= MAX_PORT;
  if (isServer) return { authority, userInfo, host };
  return REGISTRY.test(authority) ? { authority } : undefined;
}

/** Gives undefined if the text is no URI. The parts keep their escapes. */
export function parseUri(text: string): Uri | undefined {
  const [, scheme, rest, authority, path, query, fragment] = PARTS.exec(text)!;
  if (scheme !== undefined && (!/^[a-z][a-z\d+.-]*$/i.test(scheme) || rest === '')) return undefined;
  if (!ANY_PART.test(fragment ?? '')) return undefined;
  if (scheme && !rest.startsWith('/')) return ANY_PART.test(rest) ? { scheme, fragment } : undefined;
  if (!PATH.test(path) || !ANY_PART.test(query ?? '') || (rest === '//' && fragment === undefined)) return undefined;
  const server = authority ? parseAuthority(authority) : {};
  return server && { scheme, ...server, path, query, fragment };
}
