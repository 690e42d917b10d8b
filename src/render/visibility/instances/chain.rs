//! A cell's claims of one kind, as a linked list.

use super::level::NONE;
use crate::render::masks::Stamp;

/// Some samples of one cell, and the facet that holds them.
#[derive(Clone, Copy)]
pub struct Claim {
    pub stamp: Stamp,
    pub facet: u32,
    next: u32,
}

/// The claims themselves are in a list that all cells share, the newest first.
#[derive(Clone, Copy)]
pub struct Chain {
    /// The samples that they hold between them.
    pub bits: u64,
    first: u32,
}

/// What becomes of a claim that has been visited.
#[derive(PartialEq, Eq)]
pub enum Then {
    Keep,
    Unlink,
}

impl Chain {
    pub const EMPTY: Self = Self { bits: 0, first: NONE };

    #[inline(always)]
    pub fn push(&mut self, claims: &mut Vec<Claim>, stamp: Stamp, facet: u32) {
        let next = std::mem::replace(&mut self.first, claims.len() as u32);
        self.bits |= stamp.bits;
        claims.push(Claim { stamp, facet, next });
    }

    #[inline(always)]
    pub fn iter<'a>(&self, claims: &'a [Claim]) -> impl Iterator<Item = &'a Claim> + use<'a> {
        std::iter::successors(claims.get(self.first as usize), |claim| claims.get(claim.next as usize))
    }

    /// Visits the claims that hold any of `wanted`. No two may hold the same sample.
    #[inline(always)]
    pub fn visit(&mut self, claims: &mut [Claim], wanted: u64, mut visit: impl FnMut(&mut Claim) -> Then) {
        let (mut left, mut previous, mut index) = (wanted & self.bits, NONE, self.first);
        while left != 0 {
            let Some(claim) = claims.get_mut(index as usize) else { return };
            let (next, is_wanted) = (claim.next, claim.stamp.bits & left != 0);
            left &= !claim.stamp.bits;
            if is_wanted && visit(claim) == Then::Unlink {
                self.bits &= !claim.stamp.bits;
                *claims.get_mut(previous as usize).map_or(&mut self.first, |previous| &mut previous.next) = next;
            } else {
                previous = index;
            }
            index = next;
        }
    }

    /// Visits every claim with its index, and empties the chain.
    #[inline(always)]
    pub fn drain(&mut self, claims: &mut [Claim], mut visit: impl FnMut(u32, &mut Claim)) {
        while let Some(claim) = claims.get_mut(self.first as usize) {
            visit(self.first, claim);
            self.first = claim.next;
        }
        self.bits = 0;
    }

    /// Visits every claim.
    #[inline(always)]
    pub fn for_each(&self, claims: &mut [Claim], mut visit: impl FnMut(&mut Claim)) {
        let mut index = self.first;
        while let Some(claim) = claims.get_mut(index as usize) {
            visit(claim);
            index = claim.next;
        }
    }
}
