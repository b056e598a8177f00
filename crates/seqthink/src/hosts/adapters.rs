//! The adapters for hosts that load TypeScript, as files to install.

use seqthink_core::text;

/// The line of an adapter that is given the binary's path.
const UNSET: &str = "const INSTALLED_BINARY: string = \"\";";

pub const OMP_PACKAGE: &str = "omp-sequential-thinking";

/// The files of the OMP extension, by their paths within its package.
pub fn omp(binary: &str) -> Vec<(&'static str, String)> {
    let runner = include_str!("integrations/omp/src/binary.ts");
    vec![
        ("package.json", include_str!("integrations/omp/package.json").into()),
        ("src/index.ts", include_str!("integrations/omp/src/index.ts").into()),
        ("src/host.ts", include_str!("integrations/omp/src/host.ts").into()),
        ("src/binary.ts", running(binary, runner)),
    ]
}

/// The opencode plugin, to be saved as `seqthink.ts` in one of its `plugins` folders.
pub fn opencode(binary: &str) -> String {
    running(binary, include_str!("integrations/opencode/seqthink.ts"))
}

fn running(binary: &str, source: &str) -> String {
    source.replacen(UNSET, &UNSET.replace("\"\"", &text::json(&binary)), 1)
}
