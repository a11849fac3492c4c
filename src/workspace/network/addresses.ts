import { BlockList, isIP } from "node:net";

const RESERVED_V4 = [
  ...["0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12", "192.0.0.0/24"],
  ...["192.0.2.0/24", "192.168.0.0/16", "198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "224.0.0.0/3"],
];
// Ranges inside global IPv6 space that embed an IPv4 address or are reserved for documentation.
const RESERVED_V6 = ["2001::/23", "2001:db8::/32", "2002::/16"];

function toBlockList(ranges: string[]): BlockList {
  const list = new BlockList();
  for (const [network = "", bits] of ranges.map((range) => range.split("/")))
    list.addSubnet(network, Number(bits), isIP(network) === 4 ? "ipv4" : "ipv6");
  return list;
}

const [reserved, globalV6] = [toBlockList([...RESERVED_V4, ...RESERVED_V6]), toBlockList(["2000::/3"])];

/** Whether an IP address is on the open internet: not this machine, its network, or a cloud's metadata service. */
export function isPublicAddress(address: string): boolean {
  if (isIP(address) === 4) return !reserved.check(address, "ipv4");
  return isIP(address) === 6 && globalV6.check(address, "ipv6") && !reserved.check(address, "ipv6");
}
