//! `meshloupe.toml`: options by their keys, for every file below it or for those that a pattern matches.

use super::option::{GivenOption, Origin, SeveralValues, apply_all};
use super::{Project, Setup, SetupOption, pattern};
use crate::base::{Result, invalid, limits, real_path};
use crate::io::decode_text;
use std::path::{Path, PathBuf};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

const FILE_NAME: &str = "meshloupe.toml";
/// The key of the sections that are only for some files.
const OVERRIDE_KEY: &str = "override";
/// The key that gives such a section its patterns.
const FILES_KEY: &str = "files";
/// An unknown key is taken for a misspelling of a key that is within this many edits.
const MAX_TYPING_ERRORS: usize = 2;

/// A `meshloupe.toml` that has been read.
///
/// Whoever wrote a folder wrote this file too, so nothing in it may make a program run, or run for longer.
pub(crate) struct ConfigFile {
    path: PathBuf,
    /// The options at the top of the file, and then each override.
    sections: Vec<Section>,
}

struct Section {
    /// The files that the section is for. The first section has no patterns, and is for every file.
    patterns: Vec<String>,
    options: Vec<GivenOption>,
}

impl Section {
    fn applies_to(&self, file: &Path) -> bool {
        let is_match = |text: &String| pattern::matches(text, file) == Ok(true);
        self.patterns.is_empty() || self.patterns.iter().any(is_match)
    }
}

impl ConfigFile {
    /// Returns the path of the nearest `meshloupe.toml` above `file`.
    pub(super) fn nearest(file: &Path) -> Option<PathBuf> {
        real_path(file)
            .ancestors()
            .skip(1)
            .map(|folder| folder.join(FILE_NAME))
            .find(|path| path.is_file())
    }

    /// Reads the file, and checks every value in it. An error names the file and the line.
    pub fn read(path: PathBuf) -> Result<Self> {
        let sections =
            read_sections(&path).map_err(|error| invalid!("{}, {error}", path.display()))?;
        log::debug!("read {} sections of {}", sections.len(), path.display());
        Ok(Self { path, sections })
    }

    /// Applies the sections that are for `file`, from the first to the last.
    pub(super) fn apply(&self, file: &Path, setup: &mut Setup) -> Result<()> {
        let folder = self.path.parent().unwrap_or(&self.path);
        let file = real_path(file);
        let origin = Origin {
            folder,
            file: file.strip_prefix(folder).unwrap_or(&file),
        };
        for section in &self.sections {
            if section.applies_to(origin.file) {
                apply_all(&section.options, setup, origin)?;
            }
        }
        setup.pipeline.config_file = Some(self.path.clone());
        Ok(())
    }
}

/// Something that is wrong in the file.
struct Problem {
    /// Where it is, in bytes from the start of the text.
    offset: usize,
    message: String,
}

impl Problem {
    fn at<T>(place: &Spanned<T>, message: impl Into<String>) -> Self {
        Self {
            offset: place.span().start,
            message: message.into(),
        }
    }

    fn line_number(&self, text: &str) -> usize {
        let before = text.bytes().take(self.offset);
        1 + before.filter(|&byte| byte == b'\n').count()
    }
}

fn read_sections(path: &Path) -> Result<Vec<Section>> {
    limits::STATEMENT_BYTES.check(path.metadata()?.len())?;
    let text = decode_text(&std::fs::read(path)?);
    parse_sections(&text)
        .map_err(|problem| invalid!("line {}: {}", problem.line_number(&text), problem.message))
}

fn parse_sections(text: &str) -> Result<Vec<Section>, Problem> {
    let document = DeTable::parse(text).map_err(|error| Problem {
        offset: error.span().unwrap_or_default().start,
        message: error.message().to_owned(),
    })?;
    let top = document.get_ref();
    let mut sections = vec![Section {
        patterns: Vec::new(),
        options: parse_options(top, OVERRIDE_KEY)?,
    }];
    let Some(overrides) = top.get(OVERRIDE_KEY) else {
        return Ok(sections);
    };
    let advice = format!("write each override under [[{OVERRIDE_KEY}]]");
    let misshapen = || Problem::at(overrides, &advice);
    for section in overrides.get_ref().as_array().ok_or_else(misshapen)?.iter() {
        let table = section.get_ref().as_table().ok_or_else(misshapen)?;
        let options = parse_options(table, FILES_KEY)?;
        let patterns = parse_patterns(section, table)?;
        sections.push(Section { patterns, options });
    }
    Ok(sections)
}

/// Returns the patterns of an override, of which there must be at least one. `table` is the content of `section`.
fn parse_patterns(section: &Spanned<DeValue>, table: &DeTable) -> Result<Vec<String>, Problem> {
    let advice = format!("an override needs {FILES_KEY} = \"PATTERN\"");
    let Some(files) = table.get(FILES_KEY) else {
        return Err(Problem::at(section, advice));
    };
    let patterns = texts_of(files)?;
    if patterns.is_empty() {
        return Err(Problem::at(section, advice));
    }
    for text in &patterns {
        pattern::matches(text, Path::new(""))
            .map_err(|reason| Problem::at(files, format!("{FILES_KEY}: {reason}")))?;
    }
    Ok(patterns)
}

/// Returns the options of one section. Every key except `reserved_key` must be an option.
fn parse_options(table: &DeTable, reserved_key: &'static str) -> Result<Vec<GivenOption>, Problem> {
    let mut options = Vec::new();
    for (key, value) in table.iter() {
        let name: &str = key.get_ref();
        if name == reserved_key {
            continue;
        }
        let Some(option) = SetupOption::named(name) else {
            return Err(Problem::at(key, explain_unknown_key(name, reserved_key)));
        };
        for text in values_for(option, value)? {
            option
                .check(&text)
                .map_err(|reason| Problem::at(value, format!("{name}: {reason}")))?;
            options.push(GivenOption { option, text });
        }
    }
    Ok(options)
}

/// Returns the values that `option` is applied with, as a command line would give them.
fn values_for(option: &SetupOption, value: &Spanned<DeValue>) -> Result<Vec<String>, Problem> {
    let texts = texts_of(value)?;
    if texts.len() <= 1 {
        return Ok(texts);
    }
    match option.several_values {
        SeveralValues::AppliedInTurn => Ok(texts),
        SeveralValues::CommaList => Ok(vec![texts.join(",")]),
        SeveralValues::Sides => Ok(vec![texts.join("x")]),
        SeveralValues::Refused => Err(Problem::at(
            value,
            format!("{}: expected one value", option.key),
        )),
    }
}

fn explain_unknown_key(name: &str, reserved_key: &'static str) -> String {
    if name == Project::COMMAND_KEY {
        return format!("a file cannot name a command; give --{name} on the command line");
    }
    if name == Project::BUILD_TIMEOUT_KEY {
        return format!(
            "a file cannot set a build's time limit; give --{name} on the command line"
        );
    }
    let typed = name.to_lowercase();
    let nearest = SetupOption::all()
        .iter()
        .map(|option| option.key)
        .chain([reserved_key])
        .map(|key| (strsim::damerau_levenshtein(key, &typed), key))
        .min();
    match nearest {
        Some((edits, key)) if edits <= MAX_TYPING_ERRORS => {
            format!("the key {name:?} is unknown; did you mean {key}?")
        }
        _ => format!("the key {name:?} is unknown"),
    }
}

/// Returns the text of a value, or of each value in a list.
fn texts_of(value: &Spanned<DeValue>) -> Result<Vec<String>, Problem> {
    match value.get_ref().as_array() {
        Some(list) => list.iter().map(text_of).collect(),
        None => Ok(vec![text_of(value)?]),
    }
}

/// Returns one value as it would be typed on a command line.
fn text_of(value: &Spanned<DeValue>) -> Result<String, Problem> {
    match value.get_ref() {
        DeValue::String(text) => Ok(text.to_string()),
        DeValue::Integer(number) => Ok(number.to_string()),
        DeValue::Float(number) => Ok(number.to_string()),
        DeValue::Boolean(switch) => Ok(switch.to_string()),
        _ => Err(Problem::at(
            value,
            "expected a text, a number, true or false",
        )),
    }
}
