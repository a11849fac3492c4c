import { useId, useState } from "preact/hooks";
import type { Board } from "../../../../operations/views/board.ts";
import { Field } from "./forms.tsx";

export function ProjectField({ board: { projects, defaultProject } }: { board: Board }) {
  // The default is chosen once. It may change as goals run, and the field must not change while the user types.
  const [project] = useState(defaultProject);
  const id = useId();

  return (
    <>
      <Field
        label="Project"
        name="project"
        list={id}
        defaultValue={project}
        placeholder="A path, such as ~/app"
        required
      />
      <datalist id={id}>
        {[...new Set([project, ...projects])].map((path) => (
          <option key={path} value={path} />
        ))}
      </datalist>
    </>
  );
}
