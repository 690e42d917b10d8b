//! The size of a frame.

use std::str::FromStr;

use farside::limits;

/// Width and height.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Size(pub [usize; 2]);

impl Size {
    pub const LARGE: Self = Self([1920, 1080]);
    pub const MEDIUM: Self = Self([1280, 720]);
    pub const SMALL: Self = Self([640, 360]);

    pub fn pixels(self) -> usize {
        self.0[0] * self.0[1]
    }

    /// Whether it is too large for one frame.
    pub fn is_poster(self) -> bool {
        self.0.iter().any(|&side| side > limits::FRAME_SIDE)
    }

    pub fn aspect(self) -> f64 {
        self.0[0] as f64 / self.0[1] as f64
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let side = |word: &str| word.trim().parse().ok().filter(|side| (1..=limits::POSTER_SIDE).contains(side));
        let size =
            text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some(Self([side(width)?, side(height)?])));
        size.ok_or_else(|| format!("a size is WxH, with each side from 1 to the limit of {}", limits::POSTER_SIDE))
    }
}

impl std::fmt::Display for Size {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}x{}", self.0[0], self.0[1])
    }
}
