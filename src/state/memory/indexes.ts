import { digest } from "../../base/paths.ts";
import type { Store } from "../store/store.ts";
import { fingerprintText } from "./fingerprint.ts";
import { isRecallable, type Learning } from "./learning.ts";
import { cueOfTag, cueOfTrigger, listTriggers } from "./triggers.ts";

/** Names whom a learning reaches. Everything is filed under it, so that recall never reads what is for others. */
export const audienceOf = (project: string | null, team: string | null) => digest(JSON.stringify([project, team]), 12);

/** Files a learning for merging and for recall. To be called after every change to it. */
export function indexLearning(store: Store, learning: Learning): void {
  const { id, text, tags, project, team } = learning;
  const audience = isRecallable(learning) ? audienceOf(project, team) : "";
  const { marks, terms } = fingerprintText(text);

  store
    .sql("UPDATE learnings SET audience = ?, marks = ?, terms = ? WHERE id = ?")
    .run(audience, marks, terms.join(" "), id);
  store.sql("DELETE FROM learning_terms WHERE rowid = ?").run(id);
  store.sql("DELETE FROM learning_cues WHERE learning_id = ?").run(id);
  if (!audience || learning.pinned) return;

  const filed = terms.map((term) => audience + term);
  store.sql("INSERT INTO learning_terms (rowid, terms) VALUES (?, ?)").run(id, filed.join(" "));
  for (const cue of [...listTriggers(learning).map(cueOfTrigger), ...tags.map(cueOfTag)])
    store.sql("INSERT OR IGNORE INTO learning_cues VALUES (?, ?, ?)").run(audience, cue, id);
}

export function removeLearning(store: Store, id: number): void {
  store.sql("DELETE FROM learning_terms WHERE rowid = ?").run(id);
  store.sql("DELETE FROM learnings WHERE id = ?").run(id);
}
