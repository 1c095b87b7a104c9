import { BlockList, isIP } from 'node:net';

const familyOf = (address: string) => (isIP(address) === 6 ? 'ipv6' : 'ipv4');

/** Whether `text` is an IP address, or a range in CIDR notation. */
export function isAddressRange(text: string): boolean {
  const [, address = '', bits = '0'] = /^([^/%]+)(?:\/(\d{1,3}))?$/.exec(text) ?? [];
  return isIP(address) !== 0 && Number(bits) <= (isIP(address) === 6 ? 128 : 32);
}

/** A test for being in any of `ranges`. An IPv4 address and its IPv4-mapped form are the same. */
export function inRanges(ranges: readonly string[]): (address: string) => boolean {
  const list = new BlockList();
  for (const range of ranges) {
    const [address = '', bits] = range.split('/');
    if (bits === undefined) list.addAddress(address, familyOf(address));
    else list.addSubnet(address, Number(bits), familyOf(address));
  }
  return (address) => isIP(address) !== 0 && list.check(address, familyOf(address));
}

let inLoopback: ((address: string) => boolean) | undefined;

export function isLoopback(host: string): boolean {
  if (host === 'localhost') return true;
  // On first use: Node's test for an IPv6 address is slow to compile, and a start on stdio never needs it.
  inLoopback ??= inRanges(['127.0.0.0/8', '::1']);
  return inLoopback(host);
}

/** Whether what comes from `url` is safe from the network: it uses TLS, or stays on this machine. */
export function isProtectedUrl(url: string): boolean {
  if (!URL.canParse(url)) return false;
  const { protocol, hostname } = new URL(url);
  return protocol === 'https:' || (protocol === 'http:' && isLoopback(hostname.replace(/^\[|\]$/g, '')));
}
