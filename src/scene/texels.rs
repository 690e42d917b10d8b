//! Means of texels.

/// The same as [`mean`], and far quicker where the alphas are alike, as nearly all are.
#[inline]
pub fn mean_of_four(texels: [u32; 4]) -> u32 {
    if texels.iter().any(|texel| texel >> 24 != texels[0] >> 24) {
        return mean(texels.into_iter());
    }
    let two_channels = |shift: u32| {
        let sum: u32 = texels.iter().map(|texel| texel >> shift & 0x00ff_00ff).sum();
        ((sum + 0x0002_0002) >> 2 & 0x00ff_00ff) << shift
    };
    two_channels(0) | two_channels(8)
}

/// Weights colour by alpha, so that what is clear tints nothing.
pub fn mean(texels: impl Iterator<Item = u32>) -> u32 {
    let (mut sums, mut weights, mut count) = ([0_u32; 3], 0, 0);
    for texel in texels {
        let [alpha, colour @ ..] = texel.to_be_bytes().map(u32::from);
        // The 1 keeps the colour of a material that ignores its alpha.
        let weight = alpha + 1;
        sums = [0, 1, 2].map(|channel| sums[channel] + colour[channel] * weight);
        (weights, count) = (weights + weight, count + 1);
    }
    let share = 1.0 / weights as f32;
    let [r, g, b] = sums.map(|sum| (sum as f32 * share + 0.5) as u8);
    u32::from_be_bytes([((weights - count + count / 2) / count) as u8, r, g, b])
}
