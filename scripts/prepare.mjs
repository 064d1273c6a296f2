// npm runs this in a checkout, before packing, and when it installs from a git URL. Only the last
// needs a build, because no platform package matches an arbitrary commit.

import fs from "node:fs";
import path from "node:path";
import { ADDON } from "../lib/platforms.cjs";
import { compile, place, ROOT } from "./cargo.mjs";

const isGitInstall = /[\\/]_cacache[\\/]tmp[\\/]git-clone/.test(ROOT);
const folder = path.join(ROOT, "native");
if (isGitInstall && !fs.existsSync(path.join(folder, ADDON))) place(compile("release"), folder);
