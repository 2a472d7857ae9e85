export * from "./api.cjs";
