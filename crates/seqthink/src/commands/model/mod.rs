//! `seqthink model`, and what `setup` and `doctor` say of the model.

mod download;

use anyhow::{Context, Result, bail};
use seqthink_app::model::{self, FILES, ModelChoice, REPOSITORY};
use seqthink_app::settings::Settings;
use seqthink_app::terminal;
use seqthink_hosts::Check;

const IS_OFF: &str = "the setting `model` (SEQTHINK_MODEL) is off";

#[derive(clap::Args)]
#[command(after_help = "With no command, says whether the model is installed and whole.")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Download the model from the Hugging Face hub, or from HF_ENDPOINT
    Install,
    /// Print the model's folder
    Path,
    /// Delete the downloaded model. Recall goes on by words
    Remove,
}

pub fn run(args: Args, settings: &Settings) -> Result<()> {
    let choice = ModelChoice::of(settings)?;
    let said = match args.action {
        None => match status(choice) {
            Check::Passed(what) | Check::Note(what) => what,
            Check::Fault { what, fix } => bail!("{what}\n{fix}"),
        },
        Some(Action::Install) => install(choice)?,
        Some(Action::Path) => choice.folder().context(IS_OFF)?.display().to_string(),
        Some(Action::Remove) => remove(choice)?,
    };
    Ok(terminal::print(&said)?)
}

pub fn status(choice: ModelChoice) -> Check {
    let folder = match choice {
        ModelChoice::Off => return Check::Passed("Model: off. Recall matches by words.".into()),
        ModelChoice::Default(folder) if !folder.exists() => {
            return Check::Note(format!(
                "Model: not installed. Recall matches by words; `seqthink model install` ({}) \
                 adds meaning.",
                size()
            ));
        }
        ModelChoice::Default(folder) | ModelChoice::Named(folder) => folder,
    };
    match model::check(&folder) {
        Ok(()) => Check::Passed(format!("Model: {REPOSITORY}, in {}", folder.display())),
        Err(cause) => Check::fault(
            format!("Model: {cause}. Recall matches by words alone."),
            "Run `seqthink model install`, or correct the setting `model` (SEQTHINK_MODEL).",
        ),
    }
}

/// Asks at a terminal whether to download the model, if nothing has been chosen or installed.
pub fn offer(choice: &ModelChoice) -> Result<bool> {
    let question = format!(
        "\nRecall can also match by meaning, in English, with a model that runs on this machine.\n\
         Download it from the Hugging Face hub ({})?",
        size()
    );
    Ok(matches!(choice, ModelChoice::Default(it) if !it.exists()) && terminal::confirm(&question)?)
}

/// Says what it did.
pub fn install(choice: ModelChoice) -> Result<String> {
    let folder = choice.folder().context(IS_OFF)?;
    if model::check(&folder).is_ok() {
        return Ok(format!("The model is already installed in {}.", folder.display()));
    }
    let installed = download::hub().and_then(|hub| download::download(&hub, &folder));
    installed.context("the model was not installed")?;
    Ok(format!(
        "Installed {REPOSITORY} in {}.\nServers apply it to earlier chains while idle, and \
         `seqthink index` does so now.",
        folder.display()
    ))
}

fn remove(choice: ModelChoice) -> Result<String> {
    let folder = model::default_folder()?;
    if let ModelChoice::Named(own) = choice
        && own != folder
    {
        bail!(
            "the setting `model` (SEQTHINK_MODEL) names {}. seqthink deletes no folder of yours; \
             set it to off to stop using the model",
            own.display()
        );
    }
    if !folder.exists() {
        return Ok("No model is installed.".into());
    }
    std::fs::remove_dir_all(&folder)
        .with_context(|| format!("cannot remove {}", folder.display()))?;
    Ok(format!("Removed {}. Recall goes on by words.", folder.display()))
}

fn size() -> String {
    format!("{} MB", FILES.iter().map(|file| file.bytes).sum::<u64>().div_ceil(1_000_000))
}
