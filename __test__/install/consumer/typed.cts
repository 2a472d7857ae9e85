import debrief = require("pi-debrief");

export const analysis: Promise<debrief.Analysis> = debrief.analyze("session.jsonl");
// @ts-expect-error This fails to fail if the types have collapsed to `any`.
debrief.excerpt("text", "many");
