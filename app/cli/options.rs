//! The options that `meshloupe.toml` may hold too, made from the core's table.

use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches, value_parser};
use meshloupe_core::project::{BuildCommand, BuildTimeout, Project, Scope, SetupOption};

pub type ReadingOptions = Options<{ Scope::Reading as u8 }>;
pub type PrinterOptions = Options<{ Scope::Printer as u8 }>;
pub type CheckOptions = Options<{ Scope::Checks as u8 }>;
pub type FolderOptions = Options<{ Scope::Folders as u8 }>;
pub type GateOptions = Options<{ Scope::Gate as u8 }>;

/// Those of one scope, and of the scopes before it.
#[derive(Clone, Default)]
pub struct Options<const SCOPE: u8>(pub Project);

impl<const SCOPE: u8> Options<SCOPE> {
    fn listed() -> impl Iterator<Item = &'static SetupOption> {
        SetupOption::all()
            .iter()
            .filter(|option| option.scope as u8 <= SCOPE)
    }
}

fn argument(option: &'static SetupOption) -> Arg {
    let heading = match option.scope {
        Scope::Reading => "Reading",
        Scope::Printer => "Printer",
        Scope::Checks | Scope::Folders | Scope::Gate => "Checks",
    };
    let argument = Arg::new(option.key)
        .long(option.key)
        .help(&option.help)
        .help_heading(heading);
    let Some(value_name) = option.value_name else {
        return argument.action(ArgAction::SetTrue);
    };
    let may_repeat = option.is_list() || option.key == "exclude";
    argument
        .value_name(value_name)
        .value_parser(move |text: &str| option.check(text).map(|()| text.to_owned()))
        .action(if may_repeat {
            ArgAction::Append
        } else {
            ArgAction::Set
        })
        .conflicts_with_all((option.key == "bed").then_some("printer"))
}

impl<const SCOPE: u8> Args for Options<SCOPE> {
    fn augment_args(command: clap::Command) -> clap::Command {
        let run = Arg::new("run")
            .long("run")
            .value_name("COMMAND")
            .value_parser(value_parser!(BuildCommand));
        let build_timeout = Arg::new("build-timeout")
            .long("build-timeout")
            .value_name("SECONDS")
            .value_parser(value_parser!(BuildTimeout))
            .help(format!(
                "Stop a script's build after this long [default: {}]",
                BuildTimeout::default()
            ))
            .help_heading("Reading");
        let no_config = Arg::new("no-config")
            .long("no-config")
            .action(ArgAction::SetTrue);
        command
            .arg(
                run.help("Build the mesh from the file with a program, as in 'python3 {in} {out}'")
                    .help_heading("Reading"),
            )
            .arg(build_timeout)
            .arg(
                no_config
                    .help("Leave meshloupe.toml unread")
                    .help_heading("Reading"),
            )
            .args(Self::listed().map(argument))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl<const SCOPE: u8> FromArgMatches for Options<SCOPE> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut options = Self::default();
        options.update_from_arg_matches(matches).map(|()| options)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.command = matches.get_one("run").cloned();
        self.0.build_timeout = matches
            .get_one("build-timeout")
            .copied()
            .unwrap_or_default();
        self.0.ignores_config = matches.get_flag("no-config");
        for option in Self::listed() {
            let mut texts: Vec<String> = match option.value_name {
                Some(_) => matches
                    .get_many(option.key)
                    .into_iter()
                    .flatten()
                    .cloned()
                    .collect(),
                None => matches
                    .get_flag(option.key)
                    .then(|| "true".into())
                    .into_iter()
                    .collect(),
            };
            if option.is_list() && !texts.is_empty() {
                texts = vec![texts.join(",")];
            }
            texts.into_iter().for_each(|text| self.0.set(option, text));
        }
        Ok(())
    }
}
