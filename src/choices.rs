//! Enums whose values a user picks by name.

/// Gives an enum the list of its values, and their names.
macro_rules! choices {
    ($name:ident) => {
        impl $name {
            /// Every choice, in the order above.
            pub const ALL: [Self; Self::VARIANTS.len()] = *Self::VARIANTS.first_chunk().unwrap();

            /// As on the command line.
            pub fn name(self) -> &'static str {
                self.into()
            }
        }
    };
}
pub(crate) use choices;
