import { type Counter, MAX_COUNT, MAX_COUNTERS, MAX_KIND_SAMPLE } from "../../syntax/counter.ts";

export const counter: Counter = {
  wrap: ({ parent }, call) => (parent?.type === "statement_list" ? [`${call}; `, ""] : undefined),
  list: (names) => names.join(", "),

  wrapWithEarlyReturn(_, owner, condition) {
    const result = owner.child("result");
    const parts = result?.type === "parameter_list" ? result.namedChildren : [];
    const isNamed = parts.some((part) => part.child("name"));
    const types = isNamed || !result ? [] : parts.length ? parts : [result];
    return [`if ${condition} { return ${types.map(({ text }) => `*new(${text})`).join(", ")} }; `, ""];
  },

  declare: (root, name) => [
    {
      at: root.namedChildren.find(({ type }) => type === "package_clause")?.end ?? 0,
      text: '; import (goalos "os"; goalfmt "fmt"; goalreflect "reflect"; goalstrings "strings"; goalsync "sync")',
    },
    {
      at: root.source.length,
      text: `
var ${name}s [${MAX_COUNTERS}]int
var ${name}_seen goalsync.Map

func ${name}(id int, values ...interface{}) string {
	if len(values) == 0 {
		if ${name}s[id] >= ${MAX_COUNT} {
			return ""
		}
		${name}s[id]++
	}
	key := goalfmt.Sprint(id)
	for _, value := range values {
		key += "\\t" + ${name}_kind(value)
	}
	if _, seen := ${name}_seen.LoadOrStore(key, true); seen && len(values) > 0 {
		return key
	}
	file, err := goalos.OpenFile(goalos.Getenv("GOAL_REPORTS")+"/counts", goalos.O_APPEND|goalos.O_CREATE|goalos.O_WRONLY, 0644)
	if err == nil {
		goalfmt.Fprintln(file, key)
		file.Close()
	}
	return key
}

func ${name}_kind(value interface{}) string {
	v := goalreflect.ValueOf(value)
	if !v.IsValid() || v.Kind() == goalreflect.Ptr && v.IsNil() {
		return "nil"
	}
	kind := v.Type().String()
	switch v.Kind() {
	case goalreflect.Bool:
		return goalfmt.Sprint(v.Bool())
	case goalreflect.Int, goalreflect.Int32, goalreflect.Int64, goalreflect.Float64:
		if v.Convert(goalreflect.TypeOf(0.5)).Float() < 0 {
			return "negative " + kind
		} else if v.IsZero() {
			return "zero " + kind
		}
	case goalreflect.Slice, goalreflect.Map, goalreflect.String:
		if v.Len() == 0 {
			return "empty " + kind
		} else if v.Kind() == goalreflect.String {
			text := goalfmt.Sprintf("%.${MAX_KIND_SAMPLE}s", v.String())
			kind += ":"
			for _, mark := range " !\\"#$%&'()*+,-./:;<=>?@[\\\\]^_\`{|}~" {
				if goalstrings.ContainsRune(text, mark) {
					kind += string(mark)
				}
			}
			if len(text) != len([]rune(text)) {
				kind += "u"
			}
		} else if v.Len() == 1 {
			return "one-item " + kind
		}
	}
	return kind
}
`,
    },
  ],
};
