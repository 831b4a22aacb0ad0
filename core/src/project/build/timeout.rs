//! How long a build may take.

use std::time::Duration;

/// Most scripts take a few seconds, and a runaway one must not hold a CI job for hours.
const DEFAULT_SECONDS: u64 = 300;

/// How long one build may run. It parses from a number of seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BuildTimeout(pub Duration);

impl Default for BuildTimeout {
    fn default() -> Self {
        Self(Duration::from_secs(DEFAULT_SECONDS))
    }
}

impl std::str::FromStr for BuildTimeout {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "expected a number of seconds above 0, such as 900";
        let seconds: f64 = text.trim().parse().map_err(|_| EXPECTED)?;
        match Duration::try_from_secs_f64(seconds) {
            Ok(duration) if !duration.is_zero() => Ok(Self(duration)),
            _ => Err(EXPECTED),
        }
    }
}

impl std::fmt::Display for BuildTimeout {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} s", self.0.as_secs_f64())
    }
}
