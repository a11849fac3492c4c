import type { ModelChoice } from "./model-choice.ts";
import { listCredentialVariables, readAddress } from "./providers.ts";
import type { Settings } from "./settings.ts";

export type Environment = Record<string, string>;

/**
 * The variables that toolchains need to find their files. Any other variable may be a secret, so it is not passed on.
 */
const TOOLCHAIN_VARIABLES = new RegExp(
  `^(${[
    "PATH|HOME|USER|LOGNAME|LANG|LANGUAGE|LC_\\w+|TZ|XDG_(CONFIG|DATA|STATE)_HOME",
    "NODE_(OPTIONS|PATH|EXTRA_CA_CERTS)|(NVM|FNM)_DIR|(VOLTA|PNPM|COREPACK)_HOME|BUN_INSTALL|PLAYWRIGHT_BROWSERS_PATH",
    "VIRTUAL_ENV|CONDA_PREFIX|PYENV_(ROOT|VERSION)|PYTHONPATH|UV_(PYTHON|PYTHON_INSTALL_DIR|TOOL_DIR)",
    "GO(ROOT|PATH|MODCACHE|FLAGS|TOOLCHAIN|PRIVATE|EXPERIMENT)|CGO_\\w+",
    "(CARGO|RUSTUP)_HOME|RUSTUP_TOOLCHAIN|RUSTFLAGS",
    "(JAVA|GRADLE_USER)_HOME|CC|CXX|C(XX|PP)?FLAGS|LDFLAGS|(LD_)?LIBRARY_PATH|PKG_CONFIG_PATH|SDKROOT|DEVELOPER_DIR",
    "ASDF_(DIR|DATA_DIR|CONFIG_FILE|\\w+_VERSION)|MISE_((DATA|CONFIG|STATE)_DIR|GLOBAL_CONFIG_FILE|\\w+_VERSION)",
    "SSL_CERT_(FILE|DIR)|(CURL|REQUESTS)_CA_BUNDLE|PIP_CERT",
  ].join("|")})$`,
);

/** The variables that installers need to reach their registries. These can hold passwords. */
export const REGISTRY_VARIABLES = new RegExp(
  `^(${[
    "(https?|no|all)_proxy",
    "p?npm_config_(@[\\w-]+:)?registry|npm_config_userconfig|yarn_(registry|npm_registry_server)|bun_config_registry",
    "(pip|uv)_((extra_)?index_url|find_links|no_index|config_file)|pip_trusted_host|uv_(default_)?index",
    "go(no)?(proxy|sumdb)|goinsecure|cargo_registries_\\w+_index",
  ].join("|")})$`,
  "i",
);

/** The variables that choose a proxy for model calls. These can hold passwords too. */
export const PROXY_VARIABLES = /^(https?|no)_proxy$/i;

/** The variables that git and gh need to reach a remote and to sign a commit. */
const GIT_REMOTE_VARIABLES =
  /^(GH_\w+|GITHUB_(ENTERPRISE_)?TOKEN|SSH_AUTH_SOCK|GNUPGHOME|GIT_(SSH\w*|ASKPASS|SSL_\w+|CONFIG_\w+)|DBUS_SESSION_BUS_ADDRESS|XDG_RUNTIME_DIR|(https?|no|all)_proxy)$/i;

export const pickVariables = (env: NodeJS.ProcessEnv, wanted: (name: string) => boolean): Environment =>
  Object.fromEntries(Object.entries(env).flatMap(([name, value]) => (value && wanted(name) ? [[name, value]] : [])));

/** The part of a shell's environment that is stored with a goal and given to its commands. */
export const toolchainVariables = (env: NodeJS.ProcessEnv) =>
  pickVariables(env, (name) => TOOLCHAIN_VARIABLES.test(name));

/** These are kept only in the daemon's memory, and are given only to git and gh. */
export const remoteVariables = (env: NodeJS.ProcessEnv) =>
  pickVariables(env, (name) => GIT_REMOTE_VARIABLES.test(name));

interface SecretNeeds {
  model: ModelChoice | null;
  fallbackModels: ModelChoice[];
  otherModels: ModelChoice[];
  settings: Pick<Settings, "checks" | "mcpServers" | "agents">;
}

/** The names of the models' key variables, and of the variables that checks, MCP servers and outside agents ask for. */
export function listSecretNames(needs: SecretNeeds): string[] {
  const { settings } = needs;
  const keys = listModelChoices(needs).flatMap(listCredentialVariables);
  const servers = Object.values(settings.mcpServers ?? {}).flatMap(
    ({ tokenVariable, env = [] }) => tokenVariable ?? env,
  );
  const agents = Object.values(settings.agents ?? {}).flatMap(({ env }) => env);
  return [...keys, ...servers, ...agents, ...Object.values(settings.checks).flatMap((check) => check.env ?? [])];
}

/**
 * The variables that are kept only in the daemon's memory: those of `listSecretNames`, plus what model calls
 * and installs need to reach the network.
 */
export function secretVariables(env: NodeJS.ProcessEnv, needs: SecretNeeds): Environment {
  const choices = listModelChoices(needs);
  const misdirected = choices.filter((choice) => !isKeyFor(choice, env)).flatMap(listCredentialVariables);
  const names = listSecretNames(needs).filter((name) => !misdirected.includes(name));
  return pickVariables(env, (name) => names.includes(name) || REGISTRY_VARIABLES.test(name));
}

/**
 * Whether the key in `env` is meant for this model's address. A key is never sent to an address that another shell
 * chose.
 */
function isKeyFor({ addressVariable, baseUrl }: ModelChoice, env: NodeJS.ProcessEnv): boolean {
  return !addressVariable || readAddress(addressVariable, env) === baseUrl;
}

export const listModelChoices = ({ model, fallbackModels, otherModels }: Omit<SecretNeeds, "settings">) => [
  ...(model ? [model] : []),
  ...fallbackModels,
  ...otherModels,
];

/** The base URL that each address variable gave the models that need a key. Null is the service's own address. */
export type KeyAddresses = Record<string, string | null>;

export const listKeyAddresses = (needs: Omit<SecretNeeds, "settings">): KeyAddresses =>
  Object.fromEntries(
    listModelChoices(needs).flatMap(({ addressVariable, baseUrl, keyVariable }) =>
      addressVariable && keyVariable ? [[addressVariable, baseUrl]] : [],
    ),
  );
