// Checks the types of a caller's arguments, so that a mistake gets its name and a stable code, not
// a napi error.

/**
 * Makes a check that returns its value or throws.
 * @param {string} expected
 * @param {(value: unknown) => boolean} isValid
 * @returns {<Value>(name: string, value: Value) => Value}
 */
const check = (expected, isValid) => (name, value) => {
  if (isValid(value)) return value;
  // Only a number is shown: a string in the wrong place may be a key.
  const given =
    typeof value === "number" || value === null || value === undefined
      ? value
      : `a value of type ${typeof value}`;
  throw Object.assign(new TypeError(`${name} must be ${expected}, but is ${given}.`), {
    code: "INVALID_ARGUMENT",
  });
};

exports.string = check("a string", (value) => typeof value === "string");
exports.path = check(
  "a path",
  (value) => typeof value === "string" && value !== "" && !value.includes("\0"),
);
exports.boolean = check("true or false", (value) => typeof value === "boolean");
exports.array = check("an array", Array.isArray);
exports.object = check(
  "an object",
  (value) => typeof value === "object" && value !== null && !Array.isArray(value),
);
exports.signal = check("an AbortSignal", (value) => value instanceof AbortSignal);
exports.tokens = check("a number, 0 or more", (value) => typeof value === "number" && value >= 0);
exports.limit = check(
  "a whole number from 1 to 4294967295",
  (value) => typeof value === "number" && Number.isInteger(value) && value >= 1 && value < 2 ** 32,
);
exports.date = check(
  "a valid Date or a string",
  (value) => typeof value === "string" || (value instanceof Date && !Number.isNaN(value.getTime())),
);

/**
 * @template Value
 * @param {(name: string, value: Value) => Value} required
 * @param {string} name
 * @param {Value} value
 */
exports.optional = (required, name, value) => (value === undefined ? value : required(name, value));
