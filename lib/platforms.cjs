// The platforms that have a prebuilt package. The loader, the build, the packages' manifests and
// the release workflow all follow this table.

/**
 * @typedef {object} Platform
 * @property {string} name Its folder under `npm/`, and the end of its package's name.
 * @property {string} target Rust's name for it.
 * @property {string} library What Cargo calls the addon there.
 * @property {string} executable
 * @property {string} runner The GitHub runner that builds and tests it.
 */

const ADDON = "pulse.node";

const linux = { library: "libpulse_node.so", executable: "pulse" };
const macos = { library: "libpulse_node.dylib", executable: "pulse" };
const windows = { library: "pulse_node.dll", executable: "pulse.exe" };

/** @type {Platform[]} */
const PLATFORMS = [
  { name: "darwin-arm64", target: "aarch64-apple-darwin", runner: "macos-15", ...macos },
  { name: "darwin-x64", target: "x86_64-apple-darwin", runner: "macos-15-intel", ...macos },
  {
    name: "linux-arm64",
    target: "aarch64-unknown-linux-gnu",
    runner: "ubuntu-24.04-arm",
    ...linux,
  },
  { name: "linux-x64", target: "x86_64-unknown-linux-gnu", runner: "ubuntu-24.04", ...linux },
  { name: "win32-x64", target: "x86_64-pc-windows-msvc", runner: "windows-2025", ...windows },
];

/** @returns {Platform} */
function thisPlatform() {
  const name = `${process.platform}-${process.arch}`;
  const platform = PLATFORMS.find((known) => known.name === name);
  if (platform) return platform;
  const names = PLATFORMS.map((known) => known.name).join(", ");
  throw new Error(
    `Pulse has no prebuilt package for ${name}, only for ${names}; ` +
      "build the command from its source with `cargo install --locked --path crates/pulse-cli`",
  );
}

exports.ADDON = ADDON;
exports.PLATFORMS = PLATFORMS;
exports.thisPlatform = thisPlatform;
