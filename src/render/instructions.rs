//! The vector instruction sets that this processor can run.

use fearless_simd::Level;

/// A set of vector instructions that this processor has. All give the same picture.
#[derive(Debug, Clone, Copy)]
pub struct InstructionSet {
    name: &'static str,
    pub(crate) level: Level,
}

impl InstructionSet {
    /// All that can run here, the fastest first.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let known = [
            ("avx512", best.as_avx512().map(fearless_simd::Simd::level)),
            ("avx2", best.as_avx2().map(fearless_simd::Simd::level)),
            ("sse4.2", best.as_sse4_2().map(fearless_simd::Simd::level)),
            ("sse2", best.as_sse2().map(fearless_simd::Simd::level)),
        ];
        #[cfg(target_arch = "aarch64")]
        let known = [("neon", best.as_neon().map(fearless_simd::Simd::level))];
        #[cfg(target_arch = "wasm32")]
        let known = [(if cfg!(target_feature = "simd128") { "simd128" } else { "portable" }, Some(best))];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64", target_arch = "wasm32")))]
        let known: [(&str, Option<Level>); 0] = [];
        let sets: Vec<Self> =
            known.into_iter().filter_map(|(name, level)| Some(Self { name, level: level? })).collect();
        if sets.is_empty() { vec![Self { name: "portable", level: best }] } else { sets }
    }

    /// Such as `avx2` or `neon`.
    pub fn name(&self) -> &'static str {
        self.name
    }
}

impl PartialEq for InstructionSet {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Default for InstructionSet {
    /// The fastest.
    fn default() -> Self {
        Self::available()[0]
    }
}
