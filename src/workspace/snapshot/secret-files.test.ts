import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pem, privateKey, randomText, slackWebhook, token, urlWith } from "../../../test/support/fake-secrets.ts";
import { scratch } from "../../../test/support/scratch.ts";
import { findSecretFiles, isSecretFile } from "./secret-files.ts";

const words = (text: string) => text.trim().split(/\s+/);
const found = (files: Record<string, string>) => findSecretFiles(scratch(files), Object.keys(files));

const SECRET_NAMES = words(`
  .env .env.local .env-prod .env_local .env~ .env.bak #.env# .env.production.local api/.env prod.env prod.env.old .envrc
  .flaskenv .secrets .secrets.toml .secrets/db .htpasswd .netrc _netrc .pgpass .my.cnf .s3cfg .boto .vault-token .dockercfg
  .docker/config.json .kube/config kubeconfig kubeconfig-prod kubeconfig.yaml prod.kubeconfig terraform.tfvars
  terraform.tfstate terraform.tfstate.backup terraform.tfstate.1700000000.backup .terraformrc id_rsa id_rsa_work
  id_ed25519.bak deploy_rsa server.key privkey.pem AuthKey_AB12.p8 putty.ppk store.p12 release.jks vault.kdbx
  client_secret_1.json credentials credentials.json gcp-credentials.json secrets.yaml secrets.prod.yml service-account.json
  serviceAccountKey.json app-firebase-adminsdk-ab1.json .aws/credentials .ssh/config .git-credentials .dev.vars
  .env.sh templates/.env templates/id_rsa k8s/secret.yaml
`);
const ORDINARY_NAMES = words(`
  .env.example .env.sample .env.local.example .env.template example.env .env.dist .environment env.d.ts src/env.ts
  src/secrets.ts secrets.py credentials.go kubeconfig.go kubeconfig_test.go docs/kubeconfig.md id_rsa.pub id_rsa_work.pub
  id_generator.py terraform.tfvars.example main.tf cert.pem ca-bundle.pem fullchain.pem public.key server.crt keyboard.ts
  .secrets.baseline src/secrets/index.ts package.json tokens.json password.html crypto/rsa/sign_rsa.c
  .env.d.ts .env.schema credentials.schema.json scripts/kubeconfig.sh kubeconfig.tf locales/en/credentials.json
  charts/app/templates/secret.yaml .github/workflows/rotate-credentials.yml
`);

test("credential files are known by name, and source files with similar names are not", async () => {
  expect(SECRET_NAMES.filter((name) => !isSecretFile(name))).toEqual([]);
  expect(ORDINARY_NAMES.filter(isSecretFile)).toEqual([]);
  expect(await findSecretFiles(scratch(), [...SECRET_NAMES, ...ORDINARY_NAMES])).toEqual(SECRET_NAMES);
});

test("a file with an ordinary name is secret if it holds a credential", async () => {
  const files = {
    deploy: privateKey(),
    "cert.pem": pem("CERTIFICATE", randomText(64)) + privateKey(),
    "locked.txt": privateKey({ cipher: "aes-128-cbc", passphrase: "made up" }),
    "project-4711.json": JSON.stringify({ type: "service_account", private_key: privateKey() }),
    "notes.txt": `my token is ${token("ghp_", 36)}\n`,
    "notes.md": `Post to ${slackWebhook()}\n`,
    "src/client.js": `const key = "${token("sk_live_", 24)}";\n`,
    "mail.py": `KEY = "${token("SG.", 22)}.${randomText(43)}"\n`,
    "scratch.py": `connect("${urlWith("postgres", `app:${randomText(16)}`, "db.acme.io/app")}")\n`,
    "aws.ini": `[default]\naws_secret_access_key = ${randomText(40)}\n`,
    "keys.csv": `Access key ID,Secret access key\n${token("AKIA", 16).toUpperCase()},${randomText(40)}\n`,
    "cluster.yaml": `users:\n- name: me\n  user:\n    token: ${randomText(48)}\n`,
    "admin.conf": `users:\n- user:\n    client-key-data: ${btoa(privateKey())}\n`,
    "config/database.yml": `production:\n  password: "${randomText(14)}"\n`,
    "local.settings.json": JSON.stringify({ Values: { ApiKey: randomText(32) } }),
    "app.properties": `spring.datasource.password=${randomText(12)}\n`,
    "setenv.sh": `export HF_TOKEN=${token("hf_", 34)}\n`,
    "settings.xml": `<server><password>${randomText(16)}</password></server>\n`,
    production: "DB_HOST=db\nDB_PASSWORD=tiger7\n",
    "queue.toml": `url = "${urlWith("amqp", `app:${randomText(16)}`, "mq/jobs")}"\n`,
    "local_settings.py": `DB_PASSWORD = "${randomText(20)}"\n`,
    "token.txt": `${randomText(40)}\n`,
    "api.http": `GET /me\nAuthorization: Bearer ${randomText(40)}\n`,
    "prod.tfvars": 'region = "eu-west-1"\n',
    "docker/db_password.txt": "tiger7\n",
    ".env.example": `GITHUB_TOKEN=${token("ghp_", 36)}\n`,
  };
  expect(await found(files)).toEqual(Object.keys(files));
});

test("placeholders, made-up keys, references and public keys are not secrets", async () => {
  const files = {
    "src/login.py": 'password = "hunter2"\ntoken = read_token2(request)\n',
    "src/secrets.ts": "export const secret = process.env.SECRET;\nconst mail = SG.client.sendMessage;\n",
    "src/a.test.ts": `const keys = ["ghp_${"x".repeat(36)}", "AKIA${"IOSFODNN7EXAMPLE"}", "xoxb${"-your-token"}"];\n`,
    "src/b.test.ts": `const key = "ghp_${"0123456789abcdefghijklmnopqrstuvwxyz"}";\n`,
    "src/c.test.ts": `const url = "${urlWith("postgres", "app:s3cr3tpw1", "localhost/test")}";\n`,
    "src/pem.go": `const header = \`${pem("PRIVATE KEY", "...")}\`\n`,
    "mysite/settings.py": `SECRET_KEY = "django-insecure-${randomText(50)}"\n`,
    "test/fixtures/user.json": JSON.stringify({ password: "hunter2hunter2", token: randomText(20) }),
    ".env.example": `DB_PASSWORD=changeme\nAPI_KEY=sk-${"x".repeat(40)}\nJWT_SECRET=tiger7\n`,
    "compose.yaml": `environment:\n  POSTGRES_PASSWORD: example\n  URL: ${urlWith("postgres", "app:password123", "db/app")}\n`,
    "ci.yml": `token: \${{ secrets.NPM_TOKEN_2 }}\nkey: v2-deps-${randomText(20)}\npassword: $DB_PASSWORD_2\n`,
    "deployment.yaml": "secretName: tls-2024-wildcard\ntokenPath: /var/run/token1\nsecret: app-tls-v2\n",
    "locales/fr.json": JSON.stringify({ password: "Mot de passe (8 lettres)", token: "Jeton" }),
    "locales/ja.json": JSON.stringify({ pass: "レベル1のH1見出しが存在しています" }),
    "package-lock.json": JSON.stringify({ "js-tokens": "^4.0.0-beta.12", integrity: `sha512-${randomText(86)}` }),
    "README.md": `Set DATABASE_URL to ${urlWith("postgres", "user:pass", "host.example.com/db")}\n`,
    "server.pem": pem("CERTIFICATE", randomText(64)),
    "signing.key": pem("PUBLIC KEY", randomText(64)),
    "logo.png": `\0${randomText(100)}`,
    "empty.txt": "",
  };
  expect(await found(files)).toEqual([]);
});

test("links, pipes, folders and missing files are judged by name alone", async () => {
  const root = scratch({ key: privateKey(), "folder/a": "" });
  symlinkSync("key", join(root, "link"));
  execFileSync("mkfifo", [join(root, "pipe")]);
  expect(await findSecretFiles(root, ["link", "pipe", "folder", "gone", "gone.pem"])).toEqual(["gone.pem"]);
});

test("a credential is found anywhere in a large file", async () => {
  const filler = (bytes: number) => "a: 1234\n".repeat(bytes / 8);
  const password = `password: ${randomText(14)}\n`;
  const files = {
    "end.yaml": filler(400_000) + password,
    "across-two-reads.yaml": filler(128 * 1024 - 8) + password + filler(800),
    "bundle.pem": pem("CERTIFICATE", randomText(64)).repeat(2000) + privateKey(),
  };
  expect(await found({ ...files, "plain.yaml": filler(400_000) })).toEqual(Object.keys(files));
});
