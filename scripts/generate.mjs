// npm run generate [-- --from FOLDER]
//
// Rewrites every file that is derived from another. `--from` takes the results of a Cargo build
// that has been done already.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { compile as toTypeScript } from "json-schema-to-typescript";
import { ADDON, PLATFORMS, thisPlatform } from "../lib/platforms.cjs";
import { compile, ROOT } from "./cargo.mjs";

const { values } = parseArgs({ options: { from: { type: "string" } } });
const built = path.resolve(values.from ?? compile("dev"));
const executable = path.join(built, thisPlatform().executable);
process.chdir(ROOT);

write("docs/reference/commands.md", execFileSync(executable, ["reference"], { encoding: "utf8" }));
writeManifests();
await writeDeclarations();

/** The name comes from package.json, and the version from Cargo.toml. */
function writeManifests() {
  const root = readJson("package.json");
  const version = execFileSync(executable, ["--version"], { encoding: "utf8" })
    .trim()
    .split(" ")[1];
  const manifests = PLATFORMS.map((platform) => {
    const [os, cpu] = platform.name.split("-");
    const manifest = {
      name: `${root.name}-${platform.name}`,
      version,
      description: `The executable and the Node addon of ${root.name}, for ${platform.name}.`,
      license: root.license,
      repository: root.repository,
      os: [os],
      cpu: [cpu],
      libc: os === "linux" ? ["glibc"] : undefined,
      main: ADDON,
      files: [ADDON, platform.executable],
      preferUnplugged: true,
    };
    writeJson(`npm/${platform.name}/package.json`, manifest);
    return manifest;
  });
  const optionalDependencies = Object.fromEntries(manifests.map(({ name }) => [name, version]));
  writeJson("package.json", { ...root, version, optionalDependencies });

  // A checkout links its own folders: the registry has this version only after its release.
  const lock = readJson("package-lock.json");
  Object.assign(lock, { name: root.name, version });
  Object.assign(lock.packages[""], { name: root.name, version, optionalDependencies });
  for (const [key, entry] of Object.entries(lock.packages)) {
    if (entry.link) delete lock.packages[key];
  }
  for (const { name, license, os, cpu, libc } of manifests) {
    const resolved = `npm/${os}-${cpu}`;
    lock.packages[`node_modules/${name}`] = { resolved, link: true };
    lock.packages[resolved] = { name, version, cpu, libc, license, optional: true, os };
  }
  const inNpmsOrder = Object.entries(lock.packages).sort(([a], [b]) => a.localeCompare(b, "en"));
  writeJson("package-lock.json", { ...lock, packages: Object.fromEntries(inNpmsOrder) });
}

/** Options and results come from the Rust types, and the calls from the JSDoc in lib/. */
async function writeDeclarations() {
  const addon = { exports: { schemas: () => "" } };
  process.dlopen(addon, path.join(built, thisPlatform().library));
  const definitions = JSON.parse(addon.exports.schemas());
  const everything = Object.keys(definitions).map((name) => ({ $ref: `#/definitions/${name}` }));
  const data = await toTypeScript({ anyOf: everything, definitions }, "AnyData", {
    additionalProperties: false,
    bannerComment: "// Generated from the Rust types by `npm run generate`.",
    style: { printWidth: 100 },
  });
  fs.rmSync("types", { force: true, recursive: true });
  write("types/data.d.cts", data);
  const tsc = path.join("node_modules", "typescript", "bin", "tsc");
  execFileSync(process.execPath, [tsc, "--project", "lib"], { stdio: "inherit" });
  fs.appendFileSync("types/index.d.cts", 'export * from "./data.cjs";\n');
  for (const internal of ["arguments", "native", "platforms"]) fs.rmSync(`types/${internal}.d.cts`);
}

/** @param {string} file */
function readJson(file) {
  return JSON.parse(fs.readFileSync(file, "utf8"));
}

/**
 * @param {string} file
 * @param {unknown} value
 */
function writeJson(file, value) {
  write(file, `${JSON.stringify(value, null, 2)}\n`);
}

/**
 * @param {string} file
 * @param {string} text
 */
function write(file, text) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
}
