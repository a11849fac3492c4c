import { expect, test } from "vitest";
import { privateKey, randomText, slackWebhook, token, urlWith } from "../../../test/support/fake-secrets.ts";
import { createEnvRedactor, createRedactor } from "../../state/trace/redact.ts";
import { truncateEnd, truncateMiddle } from "../text.ts";
import { findSecretsInCommand } from "./command.ts";
import { findSecretsInFile } from "./key-values.ts";

const HOOK = "https://chat.acme.io/hooks/team/incoming";

test.each([
  ['PASSPHRASE="correct horse battery staple"', "correct horse battery staple"],
  ["export GPG_PASSPHRASE='it is #1 for me' # old", "it is #1 for me"],
  ["SMTP_PASS=abcd efgh ijkl mnop", "abcd efgh ijkl mnop"],
  ["DB_PASSWORD=tiger7", "tiger7"],
  ["DB_PASSWORD=swordfish\r\nA=1\r\n", "swordfish"],
  ["DB_PASSWORD_PROD=swordfish", "swordfish"],
  ["ADMIN_PASSCODE=482913", "482913"],
  ['MNEMONIC="able about above absent"', "able about above absent"],
  ["SIGNING_KEY=correct-horse-battery-9", "correct-horse-battery-9"],
  ["DB_PASSWORD=482913", "482913"],
  ["DB_PASSWORD='$up3r'", "$up3r"],
  ["DB_PASSWORD=ab#cd12", "ab#cd12"],
  ["DB_PASSWORD=x1", "DB_PASSWORD=x1"],
  ["# DB_PASSWORD=older1\nDB_PASSWORD=newer1", "older1"],
  ['DB_PASSWORD="p@ss word"', "p%40ss%20word"],
  ['SIGNING_KEY="first line of it\nsecond line of it"', "second line of it"],
  ['SIGNING_KEY="first line of it\\nsecond line of it"', "first line of it\\nsecond line of it"],
  [`ALERT_WEBHOOK_URL=${HOOK}`, HOOK],
  [`ALERTS=https://chat.acme.io/in/${randomText(20)}`, randomText(20)],
  [`DATABASE_URL=${urlWith("postgres", "app:t%21ger", "db/app")}`, "t!ger"],
  ['{"db": {"password": "two words"}}', "two words"],
  ['{"Default": "Server=db;User Id=me;Password=tiger7;Encrypt=true"}', "tiger7"],
  ["db:\n  password: tiger7\n", "tiger7"],
  ["machine acme.io login me password tiger7", "tiger7"],
  ["db.acme.io:5432:app:me:tiger7", "tiger7"],
  [randomText(32), randomText(32)],
])("from the secret file %j, %j is masked", (file, secret) => {
  expect(createRedactor(findSecretsInFile(file))(`it is ${secret}.`)).toBe("it is [redacted].");
});

test("the ordinary values of an env file are not masked", () => {
  const file = `
    NODE_ENV=development\nPORT=3000\nAUTH_ENABLED=true\nUSE_AUTH=false\nTOKEN_TTL=3600\nSECRET_ROTATION=86400\nSORT_KEY=name
    DB_USER=shop\nDB_PASSWORD=shop\nPGPASSWORD=postgres\nADMIN_PASSWORD=password\nJWT_SECRET=secret\nAPI_KEY=development
    AUTH_PROVIDER=oauth2\nKEY_FILE=certs/dev.key\nPRIVATE_KEY=./certs/dev.key\nSECRET_BACKEND=vault\nAUTHOR=Ada Lovelace
    AUTH_URL=https://login.acme.io/authorize\nWEBHOOK_URL=http://localhost:3000/webhook\nPASSWORD=\${OTHER}\nEMPTY_PASSWORD=
    S3_BUCKET=my-company-assets-2024\nMODEL=gpt-4o-mini-2024-07-18\nQUEUE=email_notifications_v2\nMAX_TOKENS=100000
    KEY_ALG=RS256\nTOKEN_STORAGE=localStorage\nAUTH_SCOPE=openid profile email\nAUTH_DOMAIN=login.acme.io
    DATABASE_URL=${urlWith("postgres", "postgres:postgres", "localhost:5432/shop")}\nAPP_NAME="My Shop"`;
  expect(findSecretsInFile(file)).toEqual([]);
});

test("a short password is masked only where it stands alone, and never in a status or a path", () => {
  const redact = createRedactor(["done", "4829"]);
  const value = { status: "done", file: "src/done.ts", text: "abandoned at 148290" };
  expect(redact(value)).toEqual(value);
  expect(redact("log in with done or -p4829")).toBe("log in with [redacted] or -p[redacted]");
});

test("tokens, webhooks, private keys and passwords in URLs are masked by their form", () => {
  const redact = createRedactor([]);
  const key = privateKey();
  for (const secret of [token("shpat_", 32), token("npm_", 36), token("xoxb-12-", 24), slackWebhook(), key.trim()])
    expect(redact(`a ${secret} b`)).toBe("a [redacted] b");
  expect(redact(key.slice(0, 100))).toMatch(/^-+BEGIN PRIVATE KEY-+\n\[redacted\]$/);
  expect(redact(JSON.stringify({ key }))).toBe('{"key":"[redacted]\\n"}');
  expect(redact(`aws_secret_access_key = ${randomText(40)}`)).toBe("aws_secret_access_key = [redacted]");
  expect(redact(urlWith("redis", `:${randomText(12)}`, "cache"))).toBe(urlWith("redis", ":[redacted]", "cache"));

  const source = `SG.client.sendMessage("${urlWith("postgres", "user:password", "localhost")}", "xoxb${"-your-token"}")`;
  expect(redact(source)).toBe(source);
});

test.each([
  `DATABASE_URL=${urlWith("postgres", "app:tiger7", "db/x")} npm test`,
  `psql ${urlWith("postgres", "app:p@tiger7", "db/x")}`,
  "PGPASSWORD=tiger7 psql",
  "env API_KEY='tiger7' make",
  'export DB_PASS="big tiger7 cat"; make',
  "psql 'host=db password=tiger7 user=me'",
  "migrate --password tiger7 --verbose",
  "migrate --db-password='a tiger7'",
  "mvn -Ddb.password=tiger7 test",
  'sh -c "deploy --token tiger7"',
  "mysql -u root -ptiger7 shop",
  "sshpass -p tiger7 ssh host",
  "redis-cli -a tiger7 ping",
  "sqlcmd -U sa -P tiger7",
  "sqlplus -S scott/tiger7@db",
  "curl -H 'Cookie: sid=tiger7' localhost",
  "echo tiger7 | docker login --password-stdin",
  "openssl rsa -passin pass:tiger7",
  `curl -d '{"user":"me","password":"tiger7"}' localhost`,
  "curl -u me:tiger7 localhost",
  "curl -H 'Authorization: Bearer tiger7' localhost",
  'curl -H "X-Api-Key: tiger7" localhost',
  "curl 'https://acme.io/health?a=1&token=tiger7'",
  "curl -d done https://chat.acme.io/hooks/tiger7",
])("the password in %s is masked", (command) => {
  const masked = createRedactor(findSecretsInCommand(command))(command);
  expect(masked).toContain("[redacted]");
  expect(masked).not.toContain("tiger7");
});

test("a common or very short password is masked in its command, and not elsewhere", () => {
  const command = `PGPASSWORD=postgres psql ${urlWith("postgres", "app:pw", "db")} -U postgres`;
  expect(createRedactor(findSecretsInCommand(command))(command)).toBe(
    "[redacted] psql postgres://[redacted]@db -U postgres",
  );
});

test.each([
  "NODE_ENV=test PORT=3000 npm test -- --passWithNoTests src/auth.test.ts",
  'PGPASSWORD="$DB_PASSWORD" psql --no-password shop',
  "docker login --password-stdin registry.acme.io",
  "mkdir -p build && sort --key 2 a.txt && pytest -k test_password",
  "grep -q 'password: string' src/user.ts",
  "serve --key certs/dev.key --auth=none",
  `git diff --quiet ${randomText(40)} && curl https://acme.io/health`,
])("%s holds no password", (command) => {
  expect(findSecretsInCommand(command)).toEqual([]);
});

test.each(["dummy", "EMPTY", "ollama", "not-needed"])("the placeholder key %s is not masked", (key) => {
  const text = `replace ${key} with a value`;
  expect(createEnvRedactor({ OPENAI_API_KEY: key })(text)).toBe(text);
});

test("a cut leaves no part of a token or a private key that is known only by its form", () => {
  const redact = createRedactor([]);
  const link = `${"a/".repeat(200)}?t=${token("ghp_", 36)}`;
  expect(redact(truncateEnd(link, 430))).not.toContain("ghp_");
  const key = privateKey();
  const lastLine = key.trim().split("\n").at(-3) ?? "";
  expect(redact(truncateMiddle(`${"a ".repeat(500)}${key}`, 400))).not.toContain(lastLine);
});
