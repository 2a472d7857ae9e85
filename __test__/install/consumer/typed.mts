import { type Analysis, analyze, excerpt } from "pi-debrief";

const analysis: Analysis = await analyze("session.jsonl");
export const count: number = analysis.findings.length;
// @ts-expect-error This fails to fail if the types have collapsed to `any`.
excerpt("text", "many");
