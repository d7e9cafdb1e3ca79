//! Showing new values only, which usually takes no memory at all.

use super::{Reach, Request, Traits, present};
use crate::change::Options;
use crate::notice::{Notice, Replaced, Swap, Wants};
use crate::observe::{AnyListener, Crowd, Cx, Listener, Site};
use crate::raw::{AnyLabelled, AnyObject, Kin};
use std::marker::PhantomData;

/// A request for `callback` to hear the object and each new value of a leaf `V`, which can be copied.
#[inline(always)]
#[track_caller]
pub(crate) fn present_values<V, R: Reach<V>>(
    traits: Traits<V>,
    local: bool,
    site: Site,
    mut callback: impl FnMut(&AnyObject, &R::Value) + 'static,
) -> Request<V> {
    if R::CAN_BE_CUT || traits.is_collection || traits.same.is_some() {
        return present::<V, R, _>(traits, Options::NEW, local, site, move |change| {
            change.new_value().inspect(|value| callback(change.cx.subject, value));
        });
    }
    let listener = AnyListener::new(Values::<V, R, _>(callback, PhantomData));
    let wants = Wants::CHANGES | Wants::NEW | Wants::WHOLE;
    Request { listener, wants, starts: false, local, setter: traits.setter, site }
}

struct Values<V, R, F>(F, PhantomData<(V, R)>);

impl<V: 'static, R: Reach<V>, F> Values<V, R, F> {
    #[inline(always)]
    fn new_in(payload: AnyLabelled<'_>) -> Option<&R::Value> {
        R::lend(&payload.downcast::<Swap<V>>()?.new)
    }
}

impl<V: 'static, R: Reach<V>, F: FnMut(&AnyObject, &R::Value)> Listener for Values<V, R, F> {
    fn hear(&mut self, cx: &Cx<'_>, notice: &Notice<'_>) {
        let change = notice.get::<Replaced<V>>().filter(|_| !notice.head.more);
        if let Some(value) = change.and_then(|change| R::lend(change.new.as_ref()?)) {
            self.0(cx.subject, value);
        }
    }

    fn hear_plain(&mut self, host: &AnyObject, payload: AnyLabelled<'_>) -> bool {
        Self::new_in(payload).map(|new| self.0(host, new)).is_some()
    }

    #[inline(always)]
    fn lead(&mut self, kin: Kin<Self>, crowd: Crowd<'_>) -> Option<usize> {
        let (host, Some(new)) = (crowd.host, Self::new_in(crowd.payload)) else { return Some(0) };
        crowd.tell(self, kin, |listener| {
            listener.0(host, new);
            true
        })
    }
}
