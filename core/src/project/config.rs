//! `meshloupe.toml`: options by their names, for every file below it or for those that a pattern matches.

use super::setup::{Origin, Setup, SetupOption, matches};
use crate::base::{Error, Result, invalid, limits, real_path};
use crate::io::decode_text;
use std::path::{Path, PathBuf};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub(super) const FILE_NAME: &str = "meshloupe.toml";
const OVERRIDES: &str = "override";
const PATTERNS: &str = "files";

/// Options with their values' texts.
pub(super) type Given = Vec<(&'static SetupOption, String)>;

/// Whoever wrote a folder wrote this too, so nothing in it may make a program run, or run for longer.
pub(super) struct Config {
    pub path: PathBuf,
    /// Each with its patterns. The first has none, and is for every file.
    sections: Vec<(Vec<String>, Given)>,
}

pub(super) fn apply(given: &Given, setup: &mut Setup, origin: Origin) -> Result<()> {
    for option in SetupOption::all() {
        for (_, text) in given.iter().filter(|(own, _)| own.key == option.key) {
            option
                .apply(setup, text, origin)
                .map_err(|reason| invalid!("--{}: {reason}", option.key))?;
        }
    }
    Ok(())
}

impl Config {
    pub fn nearest(file: &Path) -> Option<PathBuf> {
        real_path(file)
            .ancestors()
            .skip(1)
            .map(|folder| folder.join(FILE_NAME))
            .find(|path| path.is_file())
    }

    /// The error names the file and the line.
    pub fn read(path: PathBuf) -> Result<Self> {
        let parse = || {
            limits::STATEMENT_BYTES.check(path.metadata()?.len())?;
            let text = decode_text(&std::fs::read(&path)?);
            let at = |offset: usize, problem: &str| {
                invalid!(
                    "line {}: {problem}",
                    1 + text
                        .as_bytes()
                        .iter()
                        .take(offset)
                        .filter(|&&byte| byte == b'\n')
                        .count()
                )
            };
            let table = DeTable::parse(&text)
                .map_err(|error| at(error.span().unwrap_or_default().start, error.message()))?;
            sections(table.get_ref()).map_err(|problem| at(problem.span().start, problem.get_ref()))
        };
        let sections = parse().map_err(|error: Error| invalid!("{}, {error}", path.display()))?;
        Ok(Self { path, sections })
    }

    pub fn apply(&self, file: &Path, setup: &mut Setup) -> Result<()> {
        let (folder, file) = (self.path.parent().unwrap_or(&self.path), real_path(file));
        let origin = Origin {
            folder,
            file: file.strip_prefix(folder).unwrap_or(&file),
        };
        for (patterns, given) in &self.sections {
            if patterns.is_empty()
                || patterns
                    .iter()
                    .any(|pattern| matches(pattern, origin.file) == Ok(true))
            {
                apply(given, setup, origin)?;
            }
        }
        setup.pipeline.config_file = Some(self.path.clone());
        Ok(())
    }
}

type Problem = Spanned<String>;

fn problem<T>(at: &Spanned<T>, message: impl Into<String>) -> Problem {
    Spanned::new(at.span(), message.into())
}

fn sections(top: &DeTable) -> Result<Vec<(Vec<String>, Given)>, Problem> {
    let mut sections = vec![(Vec::new(), options(top, OVERRIDES)?)];
    let Some(overrides) = top.get(OVERRIDES) else {
        return Ok(sections);
    };
    let misshapen = || {
        problem(
            overrides,
            format!("write each override under [[{OVERRIDES}]]"),
        )
    };
    for section in overrides.get_ref().as_array().ok_or_else(misshapen)?.iter() {
        let table = section.get_ref().as_table().ok_or_else(misshapen)?;
        let given = options(table, PATTERNS)?;
        let unaimed = || {
            problem(
                section,
                format!("an override needs {PATTERNS} = \"PATTERN\""),
            )
        };
        let listed = table.get(PATTERNS).ok_or_else(unaimed)?;
        let patterns = Some(texts(listed)?)
            .filter(|patterns| !patterns.is_empty())
            .ok_or_else(unaimed)?;
        for pattern in &patterns {
            matches(pattern, Path::new(""))
                .map_err(|reason| problem(listed, format!("{PATTERNS}: {reason}")))?;
        }
        sections.push((patterns, given));
    }
    Ok(sections)
}

/// Every key but `own_key` must be an option.
fn options(table: &DeTable, own_key: &'static str) -> Result<Given, Problem> {
    let mut given = Given::new();
    for (key, value) in table.iter().filter(|(key, _)| key.get_ref() != own_key) {
        let name: &str = key.get_ref();
        let option =
            SetupOption::named(name).ok_or_else(|| problem(key, unknown(name, own_key)))?;
        let texts = texts(value)?;
        let texts = match option.key {
            _ if texts.is_empty() => texts,
            "exclude" => texts,
            "bed" => vec![texts.join("x")],
            _ if option.is_list() || texts.len() == 1 => vec![texts.join(",")],
            _ => return Err(problem(value, format!("{name}: expected one value"))),
        };
        for text in texts {
            option
                .check(&text)
                .map_err(|reason| problem(value, format!("{name}: {reason}")))?;
            given.push((option, text));
        }
    }
    Ok(given)
}

fn unknown(name: &str, own_key: &'static str) -> String {
    if name == "run" {
        return "a file cannot name a command; give --run on the command line".into();
    }
    if name == "build-timeout" {
        return "a file cannot set a build's time limit; give --build-timeout on the command line"
            .into();
    }
    let keys = SetupOption::all()
        .iter()
        .map(|option| option.key)
        .chain([own_key]);
    let nearest = keys
        .map(|key| (strsim::damerau_levenshtein(key, &name.to_lowercase()), key))
        .min()
        .filter(|&(edits, _)| edits <= 2);
    format!(
        "the key {name:?} is unknown{}",
        nearest
            .map(|(_, key)| format!("; did you mean {key}?"))
            .unwrap_or_default()
    )
}

/// A value, or each of a list of them, as it would be typed.
fn texts(value: &Spanned<DeValue>) -> Result<Vec<String>, Problem> {
    let text = |value: &Spanned<DeValue>| match value.get_ref() {
        DeValue::String(text) => Ok(text.to_string()),
        DeValue::Integer(number) => Ok(number.to_string()),
        DeValue::Float(number) => Ok(number.to_string()),
        DeValue::Boolean(switch) => Ok(switch.to_string()),
        _ => Err(problem(value, "expected a text, a number, true or false")),
    };
    value.get_ref().as_array().map_or_else(
        || Ok(vec![text(value)?]),
        |list| list.iter().map(text).collect(),
    )
}
