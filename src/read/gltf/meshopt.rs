//! Buffer views that are compressed with meshopt.

use glam::{Vec3, Vec4};

use super::document::Meshopt;
use crate::error::{Error, Result, bail};
use crate::limits;

/// No codec packs more bytes than this into one.
const BEST_RATIO: usize = 1024;

pub fn unpack(about: &Meshopt, packed: &[u8]) -> Result<Vec<u8>> {
    let Meshopt { count, byte_stride: stride, .. } = *about;
    limits::check(count.saturating_mul(stride), BEST_RATIO * (packed.len() + 64), "bytes unpacked from so few")?;
    let damaged = |_| Error::new("its meshopt data is damaged");
    // The library wants the size of a vertex as a type.
    macro_rules! by_stride {
        ($($words:literal)*) => {
            match stride {
                $(stride if stride == 4 * $words => meshopt::decode_vertex_buffer::<[u32; $words]>(packed, count).map(|vertices| bytemuck::cast_slice(vertices.as_flattened()).to_vec()),)*
                _ => bail!(Unsupported: "meshopt vertices of {stride} bytes cannot be read"),
            }
        };
    }
    let mut bytes: Vec<u8> = match (about.mode.as_str(), stride) {
        ("ATTRIBUTES", _) => {
            by_stride!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32)
                .map_err(damaged)?
        }
        ("TRIANGLES", 2 | 4) if count % 3 == 0 => {
            narrowed(meshopt::decode_index_buffer(packed, count).map_err(damaged)?, stride)
        }
        ("INDICES", 2 | 4) => {
            narrowed(index_sequence(packed, count).ok_or_else(|| Error::new("its meshopt data is damaged"))?, stride)
        }
        (mode, _) => bail!("{mode:?} is not a mode of meshopt for {count} elements of {stride} bytes"),
    };
    match (about.filter.as_str(), stride) {
        ("" | "NONE", _) => {}
        ("OCTAHEDRAL", 4 | 8) => filter(&mut bytes, stride / 4, octahedral),
        ("QUATERNION", 8) => filter(&mut bytes, 2, quaternion),
        ("COLOR", 4 | 8) => filter(&mut bytes, stride / 4, colour),
        ("EXPONENTIAL", _) => bytes.as_chunks_mut().0.iter_mut().for_each(exponential),
        (filter, _) => bail!("{filter:?} is not a filter of meshopt for elements of {stride} bytes"),
    }
    Ok(bytes)
}

fn narrowed(indices: Vec<u32>, size: usize) -> Vec<u8> {
    indices.into_iter().flat_map(|index| index.to_le_bytes().into_iter().take(size)).collect()
}

/// Each index is a step from one of the last two, in seven bits a byte.
fn index_sequence(packed: &[u8], count: usize) -> Option<Vec<u32>> {
    let (mut bytes, mut last) = (packed.strip_prefix(&[0xd1]).or(packed.strip_prefix(&[0xd0]))?.iter(), [0_u32; 2]);
    let next = |_| {
        let mut code = 0;
        for shift in (0..32).step_by(7) {
            let byte = bytes.next()?;
            code |= u32::from(byte & 127) << shift;
            if byte & 128 == 0 {
                break;
            }
        }
        let (from, zigzag) = (&mut last[code as usize & 1], code >> 1);
        *from = from.wrapping_add(zigzag >> 1 ^ (zigzag & 1).wrapping_neg());
        Some(*from)
    };
    (0..count).map(next).collect()
}

/// Replaces each four signed numbers of `size` bytes. `decode` is also told the greatest that one can be.
fn filter(bytes: &mut [u8], size: usize, decode: fn([i32; 4], f32) -> Vec4) {
    let most = if size == 1 { i8::MAX.into() } else { i16::MAX.into() };
    for element in bytes.chunks_exact_mut(4 * size) {
        let number = |at: usize| match size {
            1 => element[at].cast_signed().into(),
            _ => i16::from_le_bytes([element[2 * at], element[2 * at + 1]]).into(),
        };
        let decoded = decode(std::array::from_fn(number), most).round().as_ivec4().to_array();
        element
            .chunks_exact_mut(size)
            .zip(decoded)
            .for_each(|(bytes, number)| bytes.copy_from_slice(&number.to_le_bytes()[..size]));
    }
}

/// A unit vector as a point of an octahedron, whose lower half is folded outwards. The third number stands for 1.
fn octahedral([x, y, one, w]: [i32; 4], most: f32) -> Vec4 {
    let z = one - x.abs() - y.abs();
    let unfold = |along: i32| (along + if along >= 0 { z.min(0) } else { -z.min(0) }) as f32;
    (Vec3::new(unfold(x), unfold(y), z as f32).normalize_or_zero() * most).extend(w as f32)
}

/// Three parts of a unit quaternion. The last number has their scale, and in its low bits which part is left out.
fn quaternion([a, b, c, last]: [i32; 4], most: f32) -> Vec4 {
    let kept = Vec3::new(a as f32, b as f32, c as f32) * std::f32::consts::FRAC_1_SQRT_2 / (last | 3) as f32;
    let mut parts = [(1.0 - kept.length_squared()).max(0.0).sqrt(), kept.x, kept.y, kept.z];
    parts.rotate_right(last as usize & 3);
    Vec4::from(parts) * most
}

/// Brightness, orange and green. The alpha's highest bit marks how many bits they have.
fn colour([brightness, orange, green, alpha]: [i32; 4], most: f32) -> Vec4 {
    let all_bits = 2 * most as i32 + 1;
    let (brightness, alpha) = (brightness & all_bits, alpha & all_bits);
    let full = (2 << alpha.max(1).ilog2()) - 1;
    let channels =
        [brightness + orange - green, brightness + green, brightness - orange - green, (alpha << 1 & full) | alpha & 1];
    Vec4::from(channels.map(|channel| channel.clamp(0, full) as f32)) * (all_bits as f32 / full as f32)
}

/// A signed mantissa of 24 bits, under a signed exponent.
fn exponential(bytes: &mut [u8; 4]) {
    let bits = i32::from_le_bytes(*bytes);
    *bytes = ((bits << 8 >> 8) as f32 * 2.0_f32.powi(bits >> 24)).to_le_bytes();
}
