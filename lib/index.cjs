// The library. It is CommonJS so that `import` and `require` share one copy of it.

const { chunk } = require("./chunk.cjs");
const { Pulse } = require("./pulse.cjs");

exports.chunk = chunk;
exports.Pulse = Pulse;
