// Finds this platform's addon and executable, and says what to do when they are not there.

const fs = require("node:fs");
const path = require("node:path");
const { ADDON, thisPlatform } = require("./platforms.cjs");

const ROOT = path.dirname(__dirname);
/** @type {{ name: string, version: string }} */
const MANIFEST = require(path.join(ROOT, "package.json"));

/**
 * @typedef {object} Native
 * @property {any} addon The exports of `crates/pulse-node`, which take and return JSON text.
 * @property {string} executable The standalone binary, for hooks and background work.
 */

/** @type {Native | undefined} */
let loaded;

/** @returns {Native} */
function load() {
  if (!loaded) {
    const platform = thisPlatform();
    const folder = ownBuild(platform.name) ?? installedPackage(platform.name);
    const executable = path.join(folder, platform.executable);
    loaded = { addon: open(path.join(folder, ADDON)), executable };
  }
  return loaded;
}

/**
 * The locally built files: from `npm run build` in a checkout, or from an install from git.
 * @param {string} platform
 */
function ownBuild(platform) {
  const folders = [path.join(ROOT, "npm", platform), path.join(ROOT, "native")];
  return folders.find((folder) => fs.existsSync(path.join(folder, ADDON)));
}

/** @param {string} platform */
function installedPackage(platform) {
  if (fs.existsSync(path.join(ROOT, "Cargo.toml"))) {
    throw new Error(`this checkout has not been built; run \`npm run build\` in ${ROOT}`);
  }
  const name = `${MANIFEST.name}-${platform}`;
  const cure =
    `reinstall with \`npm install --include=optional ${MANIFEST.name}@${MANIFEST.version}\` ` +
    "(and -g for a global install)";
  let manifest;
  try {
    manifest = require.resolve(`${name}/package.json`);
  } catch (cause) {
    const message = `the package ${name}, which holds Pulse for this platform, is not installed`;
    throw new Error(`${message}; ${cure}`, { cause });
  }
  const { version } = require(manifest);
  if (version !== MANIFEST.version) {
    throw new Error(`${name} is at ${version}, and ${MANIFEST.version} is needed; ${cure}`);
  }
  return path.dirname(manifest);
}

/** @param {string} addon */
function open(addon) {
  try {
    return require(addon);
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message.split("\n")[0] : cause;
    const glibc = process.platform === "linux" ? "it needs glibc 2.28 or later, not musl; " : "";
    throw new Error(
      `cannot load ${addon}: ${reason}; ${glibc}reinstall it, ` +
        "or build the command from its source with `cargo install`",
      { cause },
    );
  }
}

exports.load = load;
