import { closeSync, lstatSync, openSync, readSync } from "node:fs";
import { basename } from "node:path";
import type { ScannedFileKind } from "../../base/secrets/content.ts";
import { toFsPath } from "../git/file-names.ts";

const anyOf = (...patterns: RegExp[]) => new RegExp(`^(${patterns.map(({ source }) => source).join("|")})$`, "i");

const ENV_NAME = anyOf(/\.env([-_. ].+|\d+)?|.+\.env|\.envrc(\..+)?|\.flaskenv|\.dev\.vars(\..+)?/);
const CREDENTIALS_NAME = anyOf(
  /\.(npmrc|pypirc|pgpass|git-credentials|htpasswd|htdigest|my\.cnf|s3cfg|boto|dockercfg|terraformrc)|[._]netrc/,
  /\.vault[-_](token|pass\w*)(\.txt)?|\.secrets?|\.?credentials|htpasswd/,
  /(\.?secrets?|(.+[-_.])?credentials)(\.\w+)?\.(json|ya?ml|toml|ini|csv|properties)/,
  /(client_secret|service[-_]?account|.*firebase-adminsdk).*\.json/,
  /\.?kubeconfig([-_.].+)?|.+\.kubeconfig|terraform\.tfvars(\.json)?|.+\.tfstate(\.\d+)?/,
  /id_(rsa|dsa|ecdsa|ed25519)([-_.].+)?|[\w-]+_(rsa|ed25519)|.+\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|keytab)/,
);
const SECRET_PATH = /(^|\/)(\.(ssh|aws|gnupg|secrets)\/|\.kube\/config$|\.docker\/config\.json$)/;
/** Projects also commit such files with no secrets in them, so only untracked ones count as secret. */
const SECRET_IF_UNTRACKED = /\.tfvars(\.json)?$|(^|[/_-])(passwords?|api[-_]?keys?|credentials)\.txt$/i;

const BACKUP_MARKS = /^#|(~|#| copy|[._-](bak|backup|old|orig|save|swp))+$/gi;
const EXAMPLE_NAME = /(^|[._-])(example|sample|template|tpl|dist|defaults)(\.|$)/i;
const PUBLIC_NAME =
  /\.pub$|^(ca|cacert|ca[-_]bundle|(full)?chain|(.+[-_.])?(cert|certificate|public|pub|pubkey))\.(pem|key)$/i;
const SOURCE_NAME =
  /\.([cm]?[jt]sx?|vue|svelte|astro|pyi?|ipynb|rb|erb|go|rs|java|kts?|scala|swift|dart|php|cs|[ch](pp)?|cc|mm?|exs?|hs|lua|pl|r|sql|html?|s?css|svg|mdx?|rst|adoc|map|snap|lock)$/i;
/** Scripts, schemas, translations, workflows and Helm templates can be named after secrets without holding any. */
const ABOUT_SECRETS =
  /\.(sh|bash|ps1|tf|d\.ts|schema(\.\w+)?)$|(^|\/)(locales?|i18n|translations|\.github\/workflows)\/.*\.(json|ya?ml|properties)$|(^|\/)templates\/.*\.ya?ml$/i;
const ENV_DECLARATION = /\.(d\.ts|schema(\.\w+)?)$/i;
const SETTINGS_CODE_NAME = /(config|settings|secrets?|credentials|keys)(\.\w+)?\.(py|php|rb|exs|[cm]?[jt]s)$/i;
const TOKEN_NAME = /(token|secret|password|key|cookie)s?(\.txt)?$/i;
const TEST_PATH = /(^|[/._-])(tests?|specs?|fixtures?|testdata|mocks?|examples?|samples?)[/._-]/i;

const CHUNK_BYTES = 128 * 1024;
/** Chunks overlap by more than the longest credential, so that each credential is whole in one of them. */
const OVERLAP_BYTES = 16 * 1024;

/** Whether its name alone says that a file holds secrets. */
export function isSecretFile(path: string): boolean {
  if (SECRET_PATH.test(path)) return true;

  const name = basename(path).replace(BACKUP_MARKS, "");
  if (EXAMPLE_NAME.test(name) || PUBLIC_NAME.test(name)) return false;
  if (ENV_NAME.test(name)) return !ENV_DECLARATION.test(name);
  return CREDENTIALS_NAME.test(name) && !SOURCE_NAME.test(name) && !ABOUT_SECRETS.test(path);
}

/** Like `isSecretFile`, but files that git stores encrypted also count. */
export const isSecretOrEncrypted = ({ encrypted }: { encrypted?: string[] }, path: string): boolean =>
  isSecretFile(path) || Boolean(encrypted?.includes(path));

/** Finds the untracked files that may hold secrets, judging by name and by content. */
export async function findSecretFiles(root: string, paths: string[]): Promise<string[]> {
  if (!paths.length) return [];
  const { containsCredential, isPublicPem } = await import("../../base/secrets/content.ts");
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);

  return paths.filter((path) => {
    const hasChunk = (test: (text: string) => boolean) => someChunk(toFsPath(root, path), buffer, test);
    if (isSecretFile(path))
      return !/\.(pem|key)$/i.test(path) || !hasChunk(isPublicPem) || hasChunk((text) => !isPublicPem(text));
    return SECRET_IF_UNTRACKED.test(path) || hasChunk((text) => containsCredential(text, classifyFile(path)));
  });
}

function classifyFile(path: string): ScannedFileKind {
  if (TEST_PATH.test(path) || EXAMPLE_NAME.test(basename(path))) return "example";
  if (SOURCE_NAME.test(path)) return SETTINGS_CODE_NAME.test(basename(path)) ? "settings code" : "source";
  return TOKEN_NAME.test(basename(path)) ? "token" : "settings";
}

/**
 * Whether any chunk of a text file passes the test. It is false for anything but a text file. Links are not followed,
 * because git stores only their target's name.
 */
function someChunk(file: string | Buffer, buffer: Buffer, test: (text: string) => boolean): boolean {
  let descriptor: number | undefined;
  try {
    if (!lstatSync(file).isFile()) return false;
    descriptor = openSync(file, "r");
    for (let position = 0; ; ) {
      const bytes = buffer.subarray(0, readSync(descriptor, buffer, 0, CHUNK_BYTES, position));
      if (!position && bytes.includes(0)) return false;
      if (test(bytes.toString("utf8"))) return true;
      if (bytes.length < CHUNK_BYTES) return false;

      // The next chunk starts with a whole line, unless the lines are very long.
      const next = CHUNK_BYTES - OVERLAP_BYTES;
      const lineStart = bytes.lastIndexOf("\n", next) + 1;
      position += lineStart > next - OVERLAP_BYTES ? lineStart : next;
    }
  } catch {
    return false;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
