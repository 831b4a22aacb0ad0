//! The options that make a [`Project`]: each [`SetupOption`] in the core's table, here called a row, and the three
//! that only a command line can give.

use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches, value_parser};
use meshloupe_core::project::{BuildCommand, BuildTimeout, Project, Scope, SetupOption};

const NO_CONFIG_KEY: &str = "no-config";
const READING_HEADING: &str = "Reading";

pub type ReadingOptions = Options<{ Scope::Reading as u8 }>;
pub type PrinterOptions = Options<{ Scope::Printer as u8 }>;
pub type CheckOptions = Options<{ Scope::Checks as u8 }>;
pub type FolderOptions = Options<{ Scope::Folders as u8 }>;
pub type GateOptions = Options<{ Scope::Gate as u8 }>;

/// The options of one [`Scope`], and of the scopes before it. A const parameter cannot be an enum, hence the `u8`.
#[derive(Clone, Default)]
pub struct Options<const SCOPE: u8> {
    pub project: Project,
}

impl<const SCOPE: u8> Options<SCOPE> {
    fn rows() -> impl Iterator<Item = &'static SetupOption> {
        SetupOption::all()
            .iter()
            .filter(|option| option.scope as u8 <= SCOPE)
    }
}

fn argument_of_row(option: &'static SetupOption) -> Arg {
    let heading = match option.scope {
        Scope::Reading => READING_HEADING,
        Scope::Printer => "Printer",
        Scope::Checks | Scope::Folders | Scope::Gate => "Checks",
    };
    let argument = Arg::new(option.key)
        .long(option.key)
        .help(&option.help)
        .help_heading(heading)
        .conflicts_with_all(option.conflicts_with);
    let Some(value_name) = option.value_name else {
        return argument.action(ArgAction::SetTrue);
    };
    let action = if option.may_repeat() {
        ArgAction::Append
    } else {
        ArgAction::Set
    };
    argument
        .value_name(value_name)
        .value_parser(move |text: &str| option.check(text).map(|()| text.to_owned()))
        .action(action)
}

/// Returns the arguments that `meshloupe.toml` cannot hold.
fn user_only_arguments() -> [Arg; 3] {
    let run = Arg::new(Project::COMMAND_KEY)
        .long(Project::COMMAND_KEY)
        .value_name("COMMAND")
        .value_parser(value_parser!(BuildCommand))
        .help("Build the mesh from the file with a program, as in 'python3 {in} {out}'");
    let build_timeout = Arg::new(Project::BUILD_TIMEOUT_KEY)
        .long(Project::BUILD_TIMEOUT_KEY)
        .value_name("SECONDS")
        .value_parser(value_parser!(BuildTimeout))
        .help(format!(
            "Stop a script's build after this long [default: {}]",
            BuildTimeout::default()
        ));
    let no_config = Arg::new(NO_CONFIG_KEY)
        .long(NO_CONFIG_KEY)
        .action(ArgAction::SetTrue)
        .help("Leave meshloupe.toml unread");
    [run, build_timeout, no_config].map(|argument| argument.help_heading(READING_HEADING))
}

/// Returns the values that the command line gives an option, in the form that the table takes.
fn given_values(option: &SetupOption, matches: &ArgMatches) -> Vec<String> {
    if option.value_name.is_none() {
        let is_on = matches.get_flag(option.key);
        return if is_on {
            vec!["true".into()]
        } else {
            Vec::new()
        };
    }
    let Some(texts) = matches.get_many::<String>(option.key) else {
        return Vec::new();
    };
    let texts: Vec<String> = texts.cloned().collect();
    if option.is_list() {
        vec![texts.join(",")]
    } else {
        texts
    }
}

impl<const SCOPE: u8> Args for Options<SCOPE> {
    fn augment_args(command: clap::Command) -> clap::Command {
        command
            .args(user_only_arguments())
            .args(Self::rows().map(argument_of_row))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl<const SCOPE: u8> FromArgMatches for Options<SCOPE> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut options = Self::default();
        options.update_from_arg_matches(matches)?;
        Ok(options)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        let project = &mut self.project;
        project.command = matches.get_one(Project::COMMAND_KEY).cloned();
        project.build_timeout = matches
            .get_one(Project::BUILD_TIMEOUT_KEY)
            .copied()
            .unwrap_or_default();
        project.ignores_config = matches.get_flag(NO_CONFIG_KEY);
        for option in Self::rows() {
            for text in given_values(option, matches) {
                project.set(option, text);
            }
        }
        Ok(())
    }
}
