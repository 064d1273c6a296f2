// The library. It is CommonJS so that `import` and `require` share one copy of it.

const { chunk } = require("./chunk.cjs");

exports.chunk = chunk;
