import type { IncomingMessage } from 'node:http';
import { createRequire } from 'node:module';
import { isIP, type Socket } from 'node:net';
import type ProxyAddr from 'proxy-addr';
import type { TrustProxy } from './spec.ts';

type AddressOf = (request: IncomingMessage) => string;

/** Settles how callers are told apart: by an IPv4 address, or by an IPv6 network such as `2001:db8:0:1::/64`. */
export function clientAddress(trustProxy: TrustProxy = 0): AddressOf {
  const trusting = typeof trustProxy === 'number' ? trustProxy > 0 : trustProxy.length > 0;
  const find: AddressOf = trusting ? behindProxy(trustProxy) : (request) => request.socket.remoteAddress ?? '';
  // Parsing takes microseconds, and a connection mostly carries one caller's requests.
  const last = new WeakMap<Socket, { forwarded: unknown; address: string }>();
  return (request) => {
    const forwarded = trusting ? request.headers['x-forwarded-for'] : undefined;
    const seen = last.get(request.socket);
    if (seen && seen.forwarded === forwarded) return seen.address;
    const address = callerAt(find(request));
    last.set(request.socket, { forwarded, address });
    return address;
  };
}

function behindProxy(trustProxy: TrustProxy): AddressOf {
  const proxyAddr: typeof ProxyAddr = createRequire(import.meta.url)('proxy-addr');
  const trusts =
    typeof trustProxy === 'number' ? (_: string, hop: number) => hop < trustProxy : proxyAddr.compile(trustProxy);
  return (request) => {
    // A socket that has closed has no address.
    if (!request.socket.remoteAddress) return '';
    const hops = proxyAddr.all(request, (address, hop) => trusts(withoutPort(address), hop));
    // Text that is no address would be a fresh budget for each spelling; it counts as the proxy that passed it on.
    return hops.map(withoutPort).findLast(isIP) ?? '';
  };
}

/** Some proxies write `203.0.113.7:51234` or `[2001:db8::1]:51234`. */
function withoutPort(address: string): string {
  const [, v6, v4] = /^(?:\[(.+)\](?::\d+)?|([\d.]+):\d+)$/.exec(address) ?? [];
  return v6 ?? v4 ?? address;
}

/** One subscriber holds a whole /64, and could use a new address of it for every request. */
function callerAt(address: string): string {
  if (isIP(address) !== 6) return address || 'unknown';
  // The URL parser gives one spelling: lower case, all in hexadecimal, with no leading zeros.
  const plain = new URL(`http://[${address.replace(/%.*/, '')}]`).hostname.slice(1, -1);
  if (plain === '::1') return plain;
  const [head = [], tail = []] = plain.split('::').map((half) => half.split(':').filter(Boolean));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill('0'), ...tail];
  if (groups.slice(0, 6).join(':') !== '0:0:0:0:0:ffff') return `${groups.slice(0, 4).join(':')}::/64`;
  const halves = groups.slice(6).map((group) => Number.parseInt(group, 16));
  return halves.flatMap((half) => [half >> 8, half & 0xff]).join('.');
}
