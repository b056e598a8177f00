//! `seqthink completions`.

use std::io::{self, Write};

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

#[derive(clap::Args)]
#[command(after_help = "To load it in each new shell:
  bash  echo 'source <(seqthink completions bash)' >> ~/.bashrc
  zsh   echo 'source <(seqthink completions zsh)' >> ~/.zshrc
  fish  seqthink completions fish > ~/.config/fish/completions/seqthink.fish")]
pub struct Args {
    /// The shell to complete for
    shell: Shell,
}

pub fn run(args: Args) -> Result<()> {
    // The generator panics if a write fails, as one to a closed pipe does.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut super::Cli::command(), "seqthink", &mut script);
    Ok(io::stdout().write_all(&script)?)
}
