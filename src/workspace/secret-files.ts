const SECRET_NAME =
  /^(\.env(\..+)?|.+\.env|\.envrc|\.npmrc|\.netrc|\.pypirc|\.pgpass|\.git-credentials|\.dev\.vars|id_(rsa|dsa|ecdsa|ed25519)|.+\.(pem|key|p12|pfx|jks|keystore|tfstate)|(credentials|secrets?)\.(json|ya?ml|toml)|service[-_]?account.*\.json)$/i;
const SECRET_FOLDER = /(^|\/)\.(ssh|aws|gnupg)\//;
const EXAMPLE = /[.-](example|sample|template|dist|defaults)(\.|$)/i;

export function isSecretFile(path: string): boolean {
  const name = path.slice(path.lastIndexOf("/") + 1);
  return SECRET_FOLDER.test(path) || (SECRET_NAME.test(name) && !EXAMPLE.test(name));
}

/** Those of these files under `root` that may hold secrets. */
export async function findSecretFiles(_root: string, paths: string[]): Promise<string[]> {
  return paths.filter(isSecretFile);
}
