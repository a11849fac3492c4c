import type { Permissions } from "../../base/config/settings.ts";
import { findHosts, type HostRules } from "../../workspace/network/hosts.ts";
import { authorise, type ToolAction } from "./authorise.ts";

/** The hosts in the user's settings. Goals that 0.1.0 stored have no `hosts`. */
export const listAllowedHosts = ({
  hosts = [],
  privateHosts,
}: Pick<Partial<Permissions>, "hosts" | "privateHosts">) => [...hosts, ...(privateHosts ?? [])];

/** The hosts, besides the registries, that a model's command may reach once it is allowed to use the network. */
export function findCommandHosts(command: string, action: ToolAction, permissions: Permissions): HostRules {
  const rules = permissions.allow.filter(({ tool }) => tool === "network");
  const wasApproved = authorise(action, permissions).verdict === "ask";
  return {
    named: listAllowedHosts(permissions),
    public: [
      // The user has read an approved command. A rule covers commands that nobody has read.
      ...(wasApproved ? findHosts(command) : []),
      ...rules.flatMap(({ pattern }) => (pattern === undefined || pattern === "*" ? "*" : findHosts(pattern))),
    ],
  };
}
