import { type Counter, MAX_COUNT, MAX_COUNTERS } from "../../syntax/counter.ts";

export const counter: Counter = {
  wrap: ({ parent }, call) => (parent?.type === "statement_list" ? [`${call}; `, ""] : undefined),

  declare: (root, name) => [
    {
      at: root.namedChildren.find(({ type }) => type === "package_clause")?.end ?? 0,
      text: '; import (goalos "os"; goalfmt "fmt")',
    },
    {
      at: root.source.length,
      text: `
var ${name}s [${MAX_COUNTERS}]int

func ${name}(id int) {
	if ${name}s[id] >= ${MAX_COUNT} {
		return
	}
	${name}s[id]++
	file, err := goalos.OpenFile(goalos.Getenv("GOAL_REPORTS")+"/counts", goalos.O_APPEND|goalos.O_CREATE|goalos.O_WRONLY, 0644)
	if err == nil {
		goalfmt.Fprintln(file, id)
		file.Close()
	}
}
`,
    },
  ],
};
