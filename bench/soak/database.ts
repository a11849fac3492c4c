import { join } from "node:path";
import { openDatabase } from "../../src/state/store/driver.ts";

export const openState = (state) => openDatabase(join(state, "goal.db"), { fileMustExist: true });

/** Runs one statement on a connection of its own. */
export function query({ state }, sql) {
  const database = openState(state);
  try {
    const statement = database.prepare(sql);
    return statement.reader ? statement.all() : statement.run();
  } finally {
    database.close();
  }
}
