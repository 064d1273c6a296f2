// The second call into Rust is made to panic.

const { Pulse } = require("pulse");

Pulse.open().then(async (pulse) => {
  const { code, message } = await pulse.map().catch((error) => error);
  console.log(JSON.stringify({ code, message, afterwards: await pulse.knowledge.list() }));
});
