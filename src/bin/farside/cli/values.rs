//! Parsers of the options' values.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use farside::scene::Texture;

use super::{Background, Steps};

pub fn one_of<T: Copy + Send + Sync + 'static>(
    choices: impl IntoIterator<Item = (&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    let choices: Vec<(&str, T)> = choices.into_iter().collect();
    let names = PossibleValuesParser::new(choices.iter().map(|&(name, _)| name));
    names.try_map(move |word| {
        choices
            .iter()
            .find(|&&(name, _)| name.eq_ignore_ascii_case(&word))
            .map(|&(_, value)| value)
            .ok_or("not one of the choices")
    })
}

/// One of `all`, by its name.
pub fn named<T: Copy + Send + Sync + 'static>(
    all: impl IntoIterator<Item = T>,
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    one_of(all.into_iter().map(move |value| (name(value), value)))
}

pub fn on_off() -> impl TypedValueParser<Value = bool> {
    one_of([("on", true), ("off", false)])
}

pub fn within(range: std::ops::RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone + Send + Sync {
    move |word| {
        word.parse()
            .ok()
            .filter(|number| range.contains(number))
            .ok_or_else(|| format!("expected a number from {} to {}", range.start(), range.end()))
    }
}

/// Anything with a comma must be a pose. A name can only be checked against the level.
pub fn pose_or_name(word: &str) -> farside::Result<String> {
    if word.contains(',') {
        word.parse::<farside::Pose>()?;
    }
    Ok(word.to_owned())
}

pub fn background(word: &str) -> farside::Result<Background> {
    if word.eq_ignore_ascii_case("none") {
        Ok(Background::Clear)
    } else {
        Texture::parse_texel(word).map(Background::Colour)
    }
}

pub fn steps(word: &str) -> Result<Steps, &'static str> {
    match word.to_lowercase().as_str() {
        "all" => Ok(Steps::All),
        "last" => Ok(Steps::Last),
        number => number
            .parse()
            .ok()
            .and_then(|step: usize| step.checked_sub(1))
            .map(Steps::One)
            .ok_or("expected a number from 1, `last` or `all`"),
    }
}
