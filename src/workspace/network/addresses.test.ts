// Classification only: nothing here opens a connection.
import { expect, test } from "vitest";
import { isPublicAddress } from "./addresses.ts";

test("this machine, its networks and link-local services are private, in any notation", () => {
  const addresses = [
    ...["0.0.0.0", "127.0.0.1", "127.255.0.9", "10.1.2.3", "172.16.0.1", "172.31.255.255", "192.168.1.1"],
    ...["169.254.169.254", "100.100.100.200", "224.0.0.1", "255.255.255.255"],
    ...["::", "::1", "fe80::1", "fd00:ec2::254", "ff02::1", "::ffff:127.0.0.1", "::ffff:a00:1"],
    ...["64:ff9b::7f00:1", "2002:7f00:1::", "2001::1", "localhost", "2130706433", ""],
  ];
  expect(addresses.filter(isPublicAddress)).toEqual([]);
});

test("the addresses next to those ranges are public", () => {
  const addresses = ["9.255.255.255", "11.0.0.0", "172.15.255.255", "172.32.0.0", "100.128.0.0", "2606:4700::1"];
  expect(addresses.filter(isPublicAddress)).toEqual(addresses);
});
