import type { GuardRules } from "../../ecosystem.ts";
import { changedKeys, type FlatSettings } from "../../parsing/settings.ts";

const CHECK_PLUGIN = /<artifactId>([\w-]*(?:surefire|failsafe|compiler|enforcer|checkstyle|jacoco)[\w-]*)</;
/** The elements and properties that skip tests, select them or ignore failures. */
const CHECK_ELEMENT =
  /<(skip\w*|[\w.]+\.skip|maven\.(?:test|compiler)\.[\w.]+|surefire\.[\w.]+|test|(?:excludedG|g)roups|argLine|(?:testS|s)ourceDirectory)>([^<]*)</g;

/** A pom also lists dependencies, so only the parts that decide what a check does are protected. */
export const mavenGuard: GuardRules = {
  changedSettings: ({ name, before, after }) =>
    name === "pom.xml" ? changedKeys(readCheckSettings(before), readCheckSettings(after)) : [],
};

function readCheckSettings(pom: string): FlatSettings {
  const text = pom.replace(/<!--.*?-->|\s+/gs, "");
  const settings: FlatSettings = new Map();
  const add = (label: string, value: string) => settings.set(label, `${settings.get(label) ?? ""} ${value}`);

  for (const [plugin] of text.matchAll(/<plugin>.*?<\/plugin>/g)) {
    const name = CHECK_PLUGIN.exec(plugin)?.[1];
    if (name) add(`the plugin \`${name}\``, plugin);
  }
  for (const [, name, value = ""] of text.matchAll(CHECK_ELEMENT)) add(`the setting \`${name}\``, value);
  for (const [, value = ""] of text.matchAll(/<module>([^<]*)</g)) add("the setting `modules`", value);
  return settings;
}
