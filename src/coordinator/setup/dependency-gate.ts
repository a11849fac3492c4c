// Decides whether the dependencies that a change adds may be installed.
import { authorise, suggestAllowRules, type ToolAction } from "../../agent/policy/authorise.ts";
import { isInstallCommand, listInstalledPackages, normalisePackage } from "../../agent/policy/install-commands.ts";
import type { ToolGate } from "../../agent/tools/call.ts";
import type { Permissions } from "../../base/config/settings.ts";
import type { Dependency } from "../../checks/install.ts";
import { type Approval, listApprovals } from "../../state/approvals/approvals.ts";
import type { Store } from "../../state/store/store.ts";
import { readEvents } from "../../state/trace/log.ts";

/** `add` is the command with which a user would add it, such as `npm install`. */
export type AddedDependency = Dependency & { add: string };

export interface DependencyGate {
  /**
   * `skip` leaves the old dependencies in place. With no `added`, the question is whether a changed lock file is
   * installed. Throws a `Halt` while an approval is pending.
   */
  decide(added: AddedDependency[], command: string): Promise<"install" | "skip" | { denied: string }>;
  /** The packages that the model's commands have tried to install. */
  listInstalledByCommands(): string[];
}

const TOOL = "add_dependency";

interface GateDeps {
  store: Store;
  goalId: number;
  permissions: Permissions;
  /** Without it, nobody is asked, and only earlier approvals and rules count. */
  ask?: Pick<ToolGate, "approval" | "useApprovals">;
}

export function createDependencyGate({ store, goalId, permissions, ask }: GateDeps): DependencyGate {
  return {
    async decide(added, command) {
      const approved = listApprovals(store, goalId).filter(({ status }) => status === "approved");
      // An approval that is never used expires with its goal, but `apply` needs it later.
      const unused = approved.filter(({ tool, used }) => tool === TOOL && !used);
      if (unused.length) await ask?.useApprovals(unused.map(({ id }) => id));

      const commands = added.length ? added.map(toAddCommand) : [command];
      const { verdict, why } = authorise(toAction(commands), permissions);
      if (verdict === "allow") return "install";
      if (!added.length) return verdict === "ask" && approved.some(approvesInstall) ? "install" : "skip";
      if (verdict === "deny") return { denied: `Adding ${listSpecs(added)} is not allowed: ${why}.` };

      const names = approved.flatMap(listApprovedPackages);
      const open = added.filter((each) =>
        hasOwnSource(each)
          ? !approved.some((approval) => namesSource(approval, each))
          : !names.includes(normalisePackage(each.name)),
      );
      if (!open.length) return "install";
      if (!ask) return "skip";

      const action = toAction(open.map(toAddCommand));
      const answer = await ask.approval({
        tool: TOOL,
        risk: action.risk,
        args: { packages: open.map(({ spec }) => spec), command },
        why: `the change needs ${listSpecs(open)}, and installing that uses the network`,
        rules: suggestAllowRules(action, permissions),
      });
      if (answer.status === "approved") return "install";
      return { denied: `The user denied adding ${listSpecs(open)}${answer.message ? `: ${answer.message}` : "."}` };
    },

    listInstalledByCommands: () =>
      readEvents(store, goalId).flatMap((event) =>
        event.type === "tool.started" && event.args.network ? listInstalledPackages(String(event.args.command)) : [],
      ),
  };
}

/** Whether it comes from a URL, a path or an alias, and so is not the registry's package of that name. */
const hasOwnSource = ({ name, spec }: Dependency) => /[:/]/.test(spec.replace(name, "").replace(/^:/, ""));

const toAddCommand = (each: AddedDependency) => `${each.add} ${hasOwnSource(each) ? each.spec : each.name}`;

const approvesInstall = ({ tool, args }: Approval) =>
  tool === TOOL || Boolean(args.network && isInstallCommand(String(args.command)));

/** A manifest may record a source in other words than the command, such as `file:` before a path. */
function namesSource({ tool, args }: Approval, { name, spec }: Dependency): boolean {
  if (tool === TOOL) return (args.packages as string[]).includes(spec);
  const source = spec.replace(name, "").replace(/^\s*@\s*(file:)?/, "");
  return Boolean(args.network) && String(args.command).includes(source);
}

/** The user's rules apply as if the model had run these commands. */
const toAction = (commands: string[]): ToolAction => ({
  tool: "run_command",
  risk: "external_communication",
  needsNetwork: true,
  targets: commands.map((text) => ({ text })),
});

const listSpecs = (dependencies: Dependency[]) => dependencies.map(({ spec }) => spec).join(", ");

/** An approval covers a package for the rest of the goal, so a later attempt may choose another version. */
function listApprovedPackages({ tool, args }: Approval): string[] {
  if (tool !== TOOL) return args.network ? listInstalledPackages(String(args.command)) : [];
  return (args.packages as string[]).map((spec) => normalisePackage(/^@?[\w.:/-]*/.exec(spec)?.[0] ?? ""));
}
