export interface Address {
  name: string;
  address: string;
}

const part = String.raw`[^\s\p{Cc}<>()[\]\\,;:"@]+`;
const mailbox = new RegExp(`^${part}@${part}$`, 'u');
const named = /^([^<>\p{Cc}]*)<([^<>]*)>$/u;

/** Reads exactly one address, as `ana@example.com` or `Ana Lima <ana@example.com>`. */
export function parseAddress(text: string): Address | undefined {
  const [, name = '', address = text.trim()] = named.exec(text.trim()) ?? [];
  return mailbox.test(address) ? { name: name.trim().replace(/^"(.*)"$/, '$1'), address } : undefined;
}
