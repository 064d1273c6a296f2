// Puts a caller's arguments into the form that the addon takes. Rust checks what is in them.

/** A lone surrogate, which slicing a string can leave. It cannot be encoded as UTF-8. */
const LONE_SURROGATE = /\p{Surrogate}/gu;

/** @param {object | undefined} options */
function json(options) {
  return JSON.stringify(options ?? {}, (_, value) =>
    typeof value === "string" ? value.replace(LONE_SURROGATE, "\uFFFD") : value,
  );
}

/**
 * @param {string} field
 * @param {unknown} value
 */
function text(field, value) {
  if (typeof value === "string") return value;
  throw invalid(field, `expected a string, and found ${typeof value}`);
}

/**
 * @param {string} field
 * @param {string} problem
 */
function invalid(field, problem) {
  const error = new TypeError(`${field}: ${problem}`);
  return Object.assign(error, { code: "invalid_input", details: [field] });
}

exports.invalid = invalid;
exports.json = json;
exports.text = text;
