// Options: each is a flag, and a key of the `debrief` object in Pi's user-level settings.json.
import {
  type ExtensionAPI,
  type ExtensionContext,
  getAgentDir,
  SettingsManager,
} from "@earendil-works/pi-coding-agent";
import { closestName } from "./closest-name.ts";
import { afterRedraw, tell } from "./output.ts";

/** Pi loads the extension anew for each session, so what has been said is kept on the process. */
const WARNED = Symbol.for("pi-debrief.warned");

/** Read once for each instance of the extension; `/reload` makes a new one. */
const settingsByInstance = new WeakMap<ExtensionAPI, Record<string, unknown>>();

/** The name of every option that has been registered. */
const knownNames = new Set<string>();

/** Registers `--name`. It gets no default, because Pi keeps a stale one over `/reload`. */
export function registerOption(
  pi: ExtensionAPI,
  name: string,
  type: "boolean" | "string",
  description: string,
): void {
  knownNames.add(name);
  pi.registerFlag(name, { type, description });
}

/**
 * The value as the user gave it, not validated: a flag's string or `true`, else the setting's JSON
 * value, else `undefined`. Flags have their values from `session_start` on.
 */
export function readOption(pi: ExtensionAPI, ctx: ExtensionContext, name: string): unknown {
  return pi.getFlag(name) ?? userSettings(pi, ctx)[name];
}

/** A boolean option, off by default. */
export function readSwitch(pi: ExtensionAPI, ctx: ExtensionContext, name: string): boolean {
  const value = readOption(pi, ctx, name) ?? false;
  if (value === true || value === "true") return true;
  if (value !== false && value !== "false") {
    warnOnce(ctx, `${name} must be true or false, not ${JSON.stringify(value)}. Using false.`);
  }
  return false;
}

/** Gives a warning about an option, unless this run of Pi has given it already. */
export function warnOnce(ctx: ExtensionContext, message: string): void {
  const host = globalThis as { [WARNED]?: Set<string> };
  host[WARNED] ??= new Set();
  if (host[WARNED].has(message)) return;
  host[WARNED].add(message);
  tell(ctx, message, "warning");
}

/**
 * A project's settings are not read: a cloned repository must not choose where a session is sent.
 */
function userSettings(pi: ExtensionAPI, ctx: ExtensionContext): Record<string, unknown> {
  let settings = settingsByInstance.get(pi);
  if (!settings) {
    // Pi itself warns of a file that is not valid JSON.
    const all = SettingsManager.create(ctx.cwd, getAgentDir()).getGlobalSettings();
    const { debrief = {} } = all as { debrief?: unknown };
    const isObject = typeof debrief === "object" && debrief !== null && !Array.isArray(debrief);
    if (!isObject) warnOnce(ctx, '"debrief" in settings.json must be an object, so it is ignored.');
    settings = isObject ? (debrief as Record<string, unknown>) : {};
    settingsByInstance.set(pi, settings);
    for (const warning of misnamed(Object.keys(settings), Object.keys(all))) {
      afterRedraw(ctx, () => warnOnce(ctx, warning));
    }
  }
  return settings;
}

/** A warning for each key that has no effect: unknown inside `debrief`, or ours but outside it. */
function misnamed(inside: string[], outside: string[]): string[] {
  const warnings = [];
  for (const key of inside.filter((key) => !knownNames.has(key))) {
    const meant = closestName(key, knownNames);
    const advice = meant ? `Did you mean "${meant}"?` : "`pi --help` lists the names.";
    warnings.push(`Unknown setting ${JSON.stringify(key)} in settings.json is ignored. ${advice}`);
  }
  for (const key of outside.filter((key) => knownNames.has(key))) {
    warnings.push(`"${key}" in settings.json is ignored. Move it into the "debrief" object.`);
  }
  return warnings;
}
