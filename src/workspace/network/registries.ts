// Finds the registries of the user's package managers, in their variables and settings files.

import { join } from "node:path";
import { type Environment, pickVariables, REGISTRY_VARIABLES } from "../../base/config/environment.ts";
import { withoutLogins } from "../../base/text.ts";
import { tryReadText } from "../sandbox/host-files.ts";
import { installerConfigFiles } from "../sandbox/package-managers.ts";
import { findHosts, findUrls, type HostRules } from "./hosts.ts";

export interface Registries {
  hosts: HostRules;
  /** The user's own variables, with their logins and proxies. Only installs get these. */
  variables: Environment;
  /** Variables that lead a model's command to the same registries, without any login. */
  addresses: Environment;
}

/** The default registries, and the hosts that they send downloads to. */
const PUBLIC_REGISTRIES = [
  ...["registry.npmjs.org", "registry.yarnpkg.com", "repo.yarnpkg.com", "pypi.org", "files.pythonhosted.org"],
  ...["proxy.golang.org", "sum.golang.org", "index.crates.io", "static.crates.io", "crates.io"],
  ...["repo.maven.apache.org", "repo1.maven.org", "plugins.gradle.org", "plugins-artifacts.gradle.org"],
  ...["services.gradle.org", "rubygems.org", "index.rubygems.org", "conda.anaconda.org", "repo.anaconda.com"],
].map((host) => `${host}:443`);

const PROJECT_FILES = [".npmrc", ".yarnrc", ".yarnrc.yml", "bunfig.toml", "uv.toml", ".cargo/config.toml"];
/** A proxy is used to reach hosts. It is not a host to reach. */
const PROXY_VARIABLE = /^(https?|no|all)_proxy$/i;
const IGNORED_LINE = /^\s*([#;]|[\w-]*(?<!go)proxy\b).*/gim;

/** The settings that name each tool's main registry, by the variable that overrides them. */
const MAIN_REGISTRY = {
  npm_config_registry: /^\s*registry\s*=.*/m,
  PIP_INDEX_URL: /^\s*index[-_]url\s*=.*/m,
  GOPROXY: /^GOPROXY=.*/m,
};

interface RegistrySources {
  env: Environment;
  secrets: Environment;
  project: string;
}

export function findRegistries({ env, secrets, project }: RegistrySources): Registries {
  const variables = pickVariables(secrets, (name) => REGISTRY_VARIABLES.test(name));
  const registries = pickVariables(variables, (name) => !PROXY_VARIABLE.test(name));
  const read = (files: string[]) => files.map(readSettings).join("\n").replace(IGNORED_LINE, "");
  const own = read(installerConfigFiles({ ...env, ...variables }));
  const ofProject = read(PROJECT_FILES.map((name) => join(project, name)));

  const addresses: Environment = {};
  for (const [name, setting] of Object.entries(MAIN_REGISTRY)) {
    const isSet = Object.keys(registries).some((each) => each.toLowerCase() === name.toLowerCase());
    const [url] = isSet ? [] : findUrls(setting.exec(`${ofProject}\n${own}`)?.[0] ?? "");
    if (url) addresses[name] = withoutLogins(url.href);
  }
  for (const [name, value] of Object.entries(registries)) addresses[name] = withoutLogins(value);

  // Private Go modules are fetched from their own hosts.
  const goHosts = (env.GOPRIVATE ?? "").split(",").flatMap((pattern) => pattern.split("/")[0] || []);
  const named = [
    ...PUBLIC_REGISTRIES,
    ...goHosts.map((host) => `${host}:443`),
    ...findHosts([...Object.values(registries), own].join("\n")),
  ];
  // A pull can change the project's files, so they may name only public hosts. proxy.golang.org redirects large
  // modules to storage.googleapis.com.
  return { hosts: { named, public: [...findHosts(ofProject), "storage.googleapis.com:443"] }, variables, addresses };
}

/** An XML file's other addresses are those of its schema, and the examples in its comments. */
function readSettings(file: string): string {
  const text = tryReadText(file);
  if (!file.endsWith(".xml")) return text;
  return (text.replace(/<!--[\s\S]*?-->/g, "").match(/<url>[^<]*/g) ?? []).join("\n");
}
