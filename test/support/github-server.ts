// The part of GitHub's REST API that goald uses, for one repository that is kept in a local bare repository. The real gh
// reaches it through a Unix socket. Paths, fields, status codes and headers follow GitHub's published description.
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";

export const TOKEN = "scripted-token-0123456789";
export const PAGE = "https://github.com/acme/site";
/** Smaller than what clients ask for, so that a few items need several pages. */
const PAGE_SIZE = 2;
const NOT_FOUND = { status: 404, json: { message: "Not Found" } };

export async function startGitHubServer(socket, bare) {
  const git = (...args) => spawnSync("git", ["-C", bare, ...args], { encoding: "utf8" });
  let nextId = 100;

  const github = {
    token: TOKEN,
    pulls: [],
    issues: [],
    /** Each has `kind`: `review`, `line` or `comment`. */
    comments: [],
    /** Each has `head_sha`, and may have `log`. */
    checkRuns: [],
    permissions: { dev: "admin", maintainer: "write", reader: "read" },
    /** Each request, as in `GET /pulls/1`. */
    requests: [],
    /** A response to give instead, or a function that returns one for a request. */
    override: undefined,
    /** Requests that match are carried out, and then get no response. */
    losesResponseTo: undefined,
    remaining: 5000,

    addIssue(fields) {
      const number = github.issues.length + 51;
      github.issues.push({
        number,
        html_url: `${PAGE}/issues/${number}`,
        state: "open",
        body: null,
        labels: [],
        ...fields,
      });
      return number;
    },
    addComment(kind, login, body, fields = {}) {
      github.comments.push({ kind, id: nextId++, number: 1, user: { login, type: "User" }, body, ...fields });
    },
    addCheckRun(sha, conclusion, log) {
      const run = { id: nextId++, name: "build", head_sha: sha, app: { slug: "github-actions" }, conclusion, log };
      const status = conclusion ? "completed" : "in_progress";
      github.checkRuns.push({
        ...run,
        status,
        completed_at: conclusion && new Date().toISOString(),
        output: { title: null, summary: null, text: null },
      });
    },
    close: () => new Promise((closed) => server.close(closed).closeAllConnections()),
  };

  const describePull = (pull) => ({
    ...pull,
    head: { ref: pull.head, sha: git("rev-parse", pull.head).stdout.trim() },
    base: { ref: pull.base },
  });
  const listComments = (kind) => (_, number) => ({
    list: github.comments.filter((each) => each.kind === kind && each.number === Number(number)),
  });
  const refuse = (message) => ({ status: 422, json: { message: "Validation Failed", errors: [{ message }] } });

  const routes = {
    "GET /pulls": ({ query }) => ({
      list: github.pulls
        .filter(
          ({ head, state }) =>
            `acme:${head}` === query.get("head") && (query.get("state") === "all" || state === "open"),
        )
        .map(describePull),
    }),
    "POST /pulls"({ body: { title, head, base, body, draft = false } }) {
      if (!title || title.length > 256 || body.length > 65_536) return refuse("The title or the body is invalid.");
      if (github.pulls.some((pull) => pull.head === head && pull.state === "open"))
        return refuse("A pull request already exists.");
      if (!git("rev-list", `${base}..${head}`).stdout) return refuse(`No commits between ${base} and ${head}`);

      const number = github.pulls.length + 1;
      github.pulls.push({
        number,
        html_url: `${PAGE}/pull/${number}`,
        state: "open",
        merged_at: null,
        title,
        body,
        head,
        base,
        draft,
      });
      return { status: 201, json: describePull(github.pulls.at(-1)) };
    },
    "GET /pulls/(\\d+)"(_, number) {
      const pull = github.pulls[number - 1];
      if (!pull) return NOT_FOUND;
      const mergeable = git("merge-tree", "--write-tree", pull.base, pull.head).status === 0;
      return { json: { ...describePull(pull), mergeable } };
    },
    "PATCH /pulls/(\\d+)": ({ body }, number) => ({
      json: describePull(Object.assign(github.pulls[number - 1], body)),
    }),
    "GET /pulls/(\\d+)/reviews": listComments("review"),
    "GET /pulls/(\\d+)/comments": listComments("line"),
    "GET /issues/(\\d+)/comments": listComments("comment"),
    "POST /issues/(\\d+)/comments"({ body: { body } }, number) {
      github.addComment("comment", "dev", body, { number: Number(number) });
      return { status: 201, json: github.comments.at(-1) };
    },
    "GET /issues": ({ query }) => ({
      list: github.issues.filter(({ state, labels }) => state === "open" && labels.includes(query.get("labels"))),
    }),
    "GET /issues/(\\d+)"(_, number) {
      const issue = github.issues.find((each) => each.number === Number(number));
      return issue ? { json: issue } : NOT_FOUND;
    },
    "GET /labels": () => ({ list: ["bug", "docs", "goald"].map((name) => ({ name })) }),
    "GET /commits/(\\w+)/check-runs": (_, sha) => ({
      key: "check_runs",
      list: github.checkRuns.filter(({ head_sha }) => head_sha === sha),
    }),
    "GET /commits/(\\w+)/status": () => ({ key: "statuses", list: [] }),
    "GET /actions/jobs/(\\d+)/logs": (_, id) => ({ status: 302, headers: { location: `https://logs.example/${id}` } }),
    "GET /collaborators/([\\w-]+)/permission": (_, login) =>
      github.permissions[login] ? { json: { permission: github.permissions[login] } } : NOT_FOUND,
  };

  /** The second page is always empty, as happens when items are filtered after paging. */
  function paginate({ list, key }, url) {
    const page = Number(url.searchParams.get("page") ?? 1);
    const end = Math.max(1, page - 1) * PAGE_SIZE;
    const items = page === 2 ? [] : list.slice(end - PAGE_SIZE, end);
    url.searchParams.set("page", String(page + 1));
    const headers = end < list.length ? { link: `<${url}>; rel="next"` } : {};
    return { headers, json: key ? { total_count: list.length, [key]: items } : items };
  }

  function answer(request, url, body) {
    if (url.host === "logs.example") return { text: github.checkRuns.find(({ id }) => `/${id}` === url.pathname).log };
    const name = `${request.method} ${url.pathname.replace("/repos/acme/site", "")}`;
    github.requests.push(name);
    if (request.headers.authorization !== `token ${github.token}`)
      return { status: 401, json: { message: "Bad credentials" } };

    const override = typeof github.override === "function" ? github.override(name) : github.override;
    if (override) return override;
    for (const [pattern, handle] of Object.entries(routes)) {
      const match = new RegExp(`^${pattern}$`).exec(name);
      if (!match || url.host !== "api.github.com") continue;

      const result = handle({ query: url.searchParams, body: body && JSON.parse(body) }, ...match.slice(1));
      if (github.losesResponseTo?.test(name)) return undefined;
      return result.list ? paginate(result, url) : result;
    }
    return NOT_FOUND;
  }

  const server = createServer(async (request, response) => {
    const result = answer(request, new URL(`https://${request.headers.host}${request.url}`), await readText(request));
    if (!result) return void response.destroy();

    response.writeHead(result.status ?? 200, {
      "content-type": result.text ? "text/plain" : "application/json; charset=utf-8",
      "x-ratelimit-remaining": github.remaining,
      "x-ratelimit-reset": Math.ceil(Date.now() / 1000) + 3600,
      ...result.headers,
    });
    response.end(result.text ?? JSON.stringify(result.json));
  });
  await once(server.listen(socket), "listening");
  return github;
}

export const OUTAGE = { status: 502, json: { message: `Server Error for ${TOKEN}` } };
export const RATE_LIMIT = {
  status: 403,
  headers: { "x-ratelimit-remaining": 0 },
  json: { message: "API rate limit exceeded" },
};
