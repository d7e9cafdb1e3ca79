//! What the listeners of one topic want between them, as they come and go.

use crate::notice::Wants;

/// Counts the listeners with each combination of wants. Those of one key mostly have the same.
#[derive(Default)]
pub(super) struct Demand {
    usual: Wants,
    count: u32,
    /// The union over `others`.
    unusual: Wants,
    others: Box<[(Wants, u32)]>,
}

impl Demand {
    #[inline(always)]
    pub(super) fn all(&self) -> Wants {
        self.usual | self.unusual
    }

    /// Whether this holds for what some one listener wants.
    pub(super) fn any(&self, holds: fn(Wants) -> bool) -> bool {
        self.others.iter().chain([&(self.usual, self.count)]).any(|&(wants, count)| count > 0 && holds(wants))
    }

    /// Returns the new union, as `remove` does.
    #[inline(always)]
    pub(super) fn add(&mut self, wants: Wants) -> Wants {
        if self.count == 0 || self.usual == wants {
            (self.usual, self.count) = (wants, self.count + 1);
        } else {
            self.count_other(wants, 1);
        }
        self.all()
    }

    #[inline(always)]
    pub(super) fn remove(&mut self, wants: Wants) -> Wants {
        if self.count > 0 && self.usual == wants {
            self.count -= 1;
            self.usual = wants.when(self.count > 0);
        } else {
            self.count_other(wants, -1);
        }
        self.all()
    }

    #[cold]
    fn count_other(&mut self, wants: Wants, step: i32) {
        match self.others.iter_mut().find(|(known, _)| *known == wants) {
            Some((_, count)) => *count = count.wrapping_add_signed(step),
            None => self.others = [&*self.others, &[(wants, 1)]].concat().into(),
        }
        self.unusual =
            self.others.iter().fold(Wants::NOTHING, |all, (wants, count)| all | wants.when(*count > 0));
    }
}
