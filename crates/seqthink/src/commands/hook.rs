//! `seqthink hook`.

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, _: anyhow::Result<crate::settings::Settings>) -> anyhow::Result<()> {
    anyhow::bail!("this command is not built yet")
}
