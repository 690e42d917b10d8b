//! Which game some WAD files are of, and which sky that gives a map.

use super::wad::Wad;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Game {
    Doom,
    Heretic,
    Hexen,
    Strife,
}

impl Game {
    /// By lumps that only it has.
    pub fn of(wad: &Wad) -> Self {
        let has = |names: &[&str]| names.iter().any(|name| wad.lump(name).is_some());
        if has(&["ENDSTRF", "XLATAB"]) {
            Self::Strife
        } else if has(&["FOGMAP", "WINNOWR"]) {
            Self::Hexen
        } else if has(&["TINTTAB", "M_HTIC", "MUS_E1M1"]) {
            Self::Heretic
        } else {
            Self::Doom
        }
    }
}

/// As a lump of map information says, or else by the map's name.
pub fn sky_name(wad: &Wad, map: &str) -> String {
    let mut lumps = ["UMAPINFO", "ZMAPINFO", "MAPINFO"].into_iter().filter_map(|name| wad.lump(name));
    let number = map.strip_prefix("MAP").and_then(|number| number.parse::<u32>().ok());
    if let Some(sky) =
        lumps.find_map(|lump| stated_sky(&String::from_utf8_lossy(lump.bytes()).to_uppercase(), map, number))
    {
        return sky;
    }
    // Each episode has a sky, and so has each third of Doom II.
    match (number, map.strip_prefix('E')) {
        _ if Game::of(wad) == Game::Strife => "SKYMNT01".to_owned(),
        (Some(12..=20), _) => "SKY2".to_owned(),
        (Some(21..), _) => "SKY3".to_owned(),
        (_, episode) => format!("SKY{}", episode.and_then(|rest| rest.get(..1)).unwrap_or("1")),
    }
}

/// From `map NAME { skytexture = "SKY" }`, or from Hexen's `map NUMBER "title"` and `sky1 SKY`.
fn stated_sky(text: &str, map: &str, number: Option<u32>) -> Option<String> {
    let (mut is_this_map, mut sky) = (false, None);
    for line in text.lines().filter_map(|line| line.split(';').next()?.split("//").next()) {
        let is_between_words = |letter: char| letter.is_whitespace() || "={},\"".contains(letter);
        let words: Vec<&str> = line.split(is_between_words).filter(|word| !word.is_empty()).collect();
        if let ["MAP", name, ..] = words[..] {
            is_this_map = name == map || number.is_some() && name.parse().ok() == number;
        }
        let stated = words.array_windows().find(|[key, _]| matches!(*key, "SKYTEXTURE" | "SKY1"));
        if let Some([_, name]) = stated.filter(|_| is_this_map) {
            sky = Some((*name).to_owned());
        }
    }
    sky
}
