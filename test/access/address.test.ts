import { IncomingMessage } from 'node:http';
import { Socket } from 'node:net';
import { expect, test } from 'vitest';
import { clientAddress } from '../../src/access/address.ts';
import { type TrustProxy, trustProxySpec } from '../../src/access/spec.ts';

/** A socket that is never connected, and only claims a peer. */
const socketFrom = (value: string | undefined) => Object.defineProperty(new Socket(), 'remoteAddress', { value });

function request(socket: Socket, forwarded: string | undefined): IncomingMessage {
  return Object.assign(new IncomingMessage(socket), { headers: { 'x-forwarded-for': forwarded } });
}

test.each<[TrustProxy, string | undefined, string | undefined, string]>([
  [0, '192.0.2.1', '203.0.113.7', '192.0.2.1'],
  [[], '127.0.0.1', '203.0.113.7', '127.0.0.1'],
  [0, '::ffff:192.0.2.1', undefined, '192.0.2.1'],
  [0, '2001:db8:0:1:a:b:c:d', undefined, '2001:db8:0:1::/64'],
  [0, 'fe80::1%eth0', undefined, 'fe80:0:0:0::/64'],
  [0, '::1', undefined, '::1'],
  [0, undefined, undefined, 'unknown'],
  [1, undefined, '203.0.113.7', 'unknown'],
  [1, '10.0.0.1', undefined, '10.0.0.1'],
  [1, '10.0.0.1', '198.51.100.9, 203.0.113.7', '203.0.113.7'],
  [2, '10.0.0.1', '198.51.100.9, 203.0.113.7, 10.0.0.2', '203.0.113.7'],
  [1, '10.0.0.1', '203.0.113.7:51234', '203.0.113.7'],
  [1, '10.0.0.1', '[2001:0DB8::7]:51234', '2001:db8:0:0::/64'],
  [1, '10.0.0.1', '::FFFF:cb00:7107', '203.0.113.7'],
  [1, '10.0.0.1', '198.51.100.9, nonsense', '10.0.0.1'],
  [['loopback'], '::ffff:127.0.0.1', '127.0.0.1, 203.0.113.7', '203.0.113.7'],
  [['loopback'], '192.0.2.1', '203.0.113.7', '192.0.2.1'],
  [['10.0.0.0/8', '::1'], '::1', '198.51.100.9, 203.0.113.7, 10.1.2.3:80', '203.0.113.7'],
])('trusting %j, a request from %s forwarded for %s counts as %s', (trust, peer, forwarded, expected) => {
  expect(clientAddress(trustProxySpec.parse(trust))(request(socketFrom(peer), forwarded))).toBe(expected);
});

test("callers who share a proxy's connection are told apart", () => {
  const addressOf = clientAddress(1);
  const socket = socketFrom('10.0.0.1');
  const callers = ['203.0.113.7', '203.0.113.8', '203.0.113.7'];
  expect(callers.map((caller) => addressOf(request(socket, caller)))).toEqual(callers);
});
