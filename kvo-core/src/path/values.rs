//! Showing new values only, which usually takes no memory at all.

use super::{Reach, Request, Traits, present};
use crate::change::Options;
use crate::notice::{Notice, Replaced, Swap, Wants};
use crate::observe::{AnyListener, Cx, Listener, Site};
use crate::raw::{AnyLabelled, AnyObject};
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

impl<V: 'static, R: Reach<V>, F: FnMut(&AnyObject, &R::Value)> Listener for Values<V, R, F> {
    fn hear(&mut self, cx: &Cx<'_>, notice: &Notice<'_>) {
        let change = notice.get::<Replaced<V>>().filter(|_| !notice.head.more);
        if let Some(value) = change.and_then(|change| R::lend(change.new.as_ref()?)) {
            self.0(cx.subject, value);
        }
    }

    fn hear_plain(&mut self, host: &AnyObject, payload: AnyLabelled<'_>) -> bool {
        let Some(new) = payload.downcast::<Swap<V>>().and_then(|swap| R::lend(&swap.new)) else {
            return false;
        };
        self.0(host, new);
        true
    }
}
