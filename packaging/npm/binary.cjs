// Finds the binary in the optional dependency that npm picked for this platform.
const { readFileSync } = require("node:fs");

/** The absolute path of the native binary. @returns {string} */
exports.binaryPath = () => {
  const { platform, arch } = process;
  const name = `seqthink-${platform}-${arch}`;
  try {
    return require.resolve(`${name}/bin/seqthink${platform === "win32" ? ".exe" : ""}`);
  } catch {
    const manifest = JSON.parse(readFileSync(`${__dirname}/package.json`, "utf8"));
    throw new Error(
      name in manifest.optionalDependencies
        ? `the package ${name} is missing. Install seqthink again without --omit=optional; ` +
            "under npx, first delete the _npx folder in npm's cache."
        : `there is no binary for ${platform} on ${arch}. Build it with cargo.`,
    );
  }
};
