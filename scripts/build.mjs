// npm run build [-- --profile NAME | --from FOLDER]
//
// Fills this platform's folder under npm/, ready to run and to pack. `--from` takes the results of
// a Cargo build that has been done already.

import path from "node:path";
import { parseArgs } from "node:util";
import { thisPlatform } from "../lib/platforms.cjs";
import { compile, place, ROOT } from "./cargo.mjs";

const { values } = parseArgs({
  options: { from: { type: "string" }, profile: { type: "string" } },
});
const folder = path.join(ROOT, "npm", thisPlatform().name);
place(values.from ?? compile(values.profile ?? "release"), folder);
console.log(`Built ${folder}`);
