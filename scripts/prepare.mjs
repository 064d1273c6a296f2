// npm runs this in a checkout, before packing, and when it installs from a git URL. Only the last
// needs a build, because no platform package matches an arbitrary commit.

import fs from "node:fs";
import path from "node:path";
import { compile, place, ROOT } from "./cargo.mjs";

const isGitInstall = /[\\/]_cacache[\\/]tmp[\\/]git-clone/.test(ROOT);
// npm prepares a clone twice: within an `npm install` of its own, and then before packing it.
const isAboutToPack = process.env._PACOTE_NO_PREPARE_ === undefined;

if (isGitInstall && isAboutToPack) {
  unlinkFromGlobalPrefix();
  place(compile("release"), path.join(ROOT, "native"));
}

/**
 * Under `--global`, that inner install links the clone where the package is about to go. npm would
 * then unpack the package over the very files that it is packing, and delete them all afterwards.
 */
function unlinkFromGlobalPrefix() {
  const { npm_config_global_prefix: prefix, npm_package_name: name } = process.env;
  if (!prefix || !name) return;
  const link = path.join(prefix, process.platform === "win32" ? "" : "lib", "node_modules", name);
  if (fs.existsSync(link) && fs.realpathSync(link) === fs.realpathSync(ROOT)) {
    fs.unlinkSync(link);
    fs.mkdirSync(link);
  }
}
