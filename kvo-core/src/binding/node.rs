//! The one listener that hears both ends of a binding. It takes no values from notices: they may be stale.

use super::stamp::Heard;
use crate::dispatch::Stage;
use crate::notice::{Notice, Phase, Wants};
use crate::observe::{Cx, Listener, Observation, Site, Subscription};
use crate::raw::{AnyObject, is_send};
use crate::tracking::{Dependencies, untracked};

const SOURCE: u32 = 0;
const TARGET: u32 = 1;

/// One end, as the node hears it. Its position is its tag.
pub(super) struct Ear {
    pub(super) reads: Dependencies,
    /// The last change announced since the last step. After a silent write, the end is only to be tracked again.
    pub(super) heard: Option<Heard>,
}

pub(super) enum Step {
    Done,
    /// An end was written, and must be looked at again even if it announces nothing.
    Check,
}

struct Node<F> {
    ears: [Ear; 2],
    step: F,
}

/// Calls `step` now, and after each write or batch that touches what it tracked, until it returns `None`.
///
/// It gets the two ends. Unless it is `Send`, it stays on this thread.
pub(super) fn connect<F>(site: Site, step: F) -> Observation
where
    F: FnMut(&mut [Ear; 2]) -> Option<Step> + 'static,
{
    Observation(Subscription::linked(&AnyObject::anchor(!is_send::<F>()), site, |address| {
        let heard = Some(Heard::now());
        let ear = |tag| Ear { reads: Dependencies::new(address.clone(), Wants::SILENT, tag), heard };
        let mut node = Node { ears: [SOURCE, TARGET].map(ear), step };
        // Any check is left to the settle that follows every registration.
        untracked(|| node.step());
        node
    }))
}

impl<F: FnMut(&mut [Ear; 2]) -> Option<Step>> Node<F> {
    fn step(&mut self) -> Option<Step> {
        let step = (self.step)(&mut self.ears);
        self.ears.iter_mut().for_each(|ear| ear.heard = None);
        step
    }
}

impl<F: FnMut(&mut [Ear; 2]) -> Option<Step>> Listener for Node<F> {
    fn hear(&mut self, cx: &Cx<'_>, notice: &Notice<'_>) {
        if notice.head.phase == Phase::Silent { cx.schedule(Stage::Settle) } else { self.missed(cx) }
    }

    fn missed(&mut self, cx: &Cx<'_>) {
        let heard = Some(Heard::now());
        match self.ears.get_mut(cx.tag as usize) {
            Some(ear) => ear.heard = heard,
            None => self.ears.iter_mut().for_each(|ear| ear.heard = heard),
        }
        cx.schedule(Stage::Settle);
    }

    fn settle(&mut self, cx: &Cx<'_>) {
        // A check leads to no further check, or two ends that refuse each other would never rest.
        let heard = self.ears.iter().any(|ear| ear.heard.is_some());
        match self.step() {
            Some(Step::Check) if heard => cx.schedule(Stage::Settle),
            Some(_) => {}
            None => cx.stop(),
        }
    }
}
