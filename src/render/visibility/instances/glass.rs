//! Orders the claims of one cell that show through each other.
//!
//! It is a BSP tree that is built and walked in one go, like a quicksort, and divides masks in place of polygons: take
//! one claim's plane, send each other claim's samples behind it or before it, and do the same on either side.

use fearless_simd::Simd;
use glam::DVec2;

use super::chain::Claim;
use super::facet::Facet;
use crate::render::frame::Frame;

#[derive(Clone, Copy)]
struct Part {
    bits: u64,
    facet: u32,
}

#[derive(Default)]
pub struct GlassOrder {
    /// Runs that are still to be ordered, the farthest last.
    parts: Vec<Part>,
    starts: Vec<usize>,
    behind: Vec<Part>,
}

impl GlassOrder {
    #[inline(always)]
    pub fn far_to_near<'a, S: Simd>(
        &mut self,
        simd: S,
        frame: &Frame,
        middle: DVec2,
        claims: impl Iterator<Item = &'a Claim>,
        facets: &[Facet],
        mut paint: impl FnMut(u32, u64),
    ) {
        let Self { parts, starts, behind } = self;
        parts.extend(
            claims.map(|claim| Part { bits: claim.stamp.bits, facet: claim.facet }).filter(|part| part.bits != 0),
        );
        starts.push(0);
        while let Some(start) = starts.pop() {
            if !any_overlap(&parts[start..]) {
                parts.drain(start..).for_each(|part| paint(part.facet, part.bits));
                continue;
            }
            let splitter = parts.remove(start.midpoint(parts.len()));
            let mut end = start;
            for index in start..parts.len() {
                let Part { bits, facet } = parts[index];
                let in_front = facets[facet as usize].shows_over(simd, &facets[splitter.facet as usize], frame, middle);
                parts[end] = Part { bits: bits & in_front, facet };
                end += usize::from(bits & in_front != 0);
                if bits & !in_front != 0 {
                    behind.push(Part { bits: bits & !in_front, facet });
                }
            }
            parts.truncate(end);
            parts.push(splitter);
            parts.append(behind);
            starts.extend([start, end, end + 1]);
        }
    }
}

#[inline(always)]
fn any_overlap(parts: &[Part]) -> bool {
    let mut held = 0;
    for part in parts {
        if held & part.bits != 0 {
            return true;
        }
        held |= part.bits;
    }
    false
}
