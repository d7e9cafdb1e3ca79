//! Joining a user's callback to a typed path. The callers have checked that the callback may go where it will run.

use crate::change::{Change, Options};
use crate::edit::Collection;
use crate::key::Setter;
use crate::model::{IsA, Reference, object_of};
use crate::notice::Notice;
use crate::observe::{AnyListener, Cx, Listener, Site, Subscription};
use crate::path::{EditListener, KeyPath, Request, Traits, present, present_values};
use crate::raw::{AnyObject, Kind, Lent, Local, Shared};

/// The kind of a callback that serves objects of two kinds: local if either is.
pub trait Join<Other> {
    /// [`Shared`] or [`Local`].
    type Kind: Kind;
}

impl<K: Kind> Join<K> for Shared {
    type Kind = K;
}

impl<K: Kind> Join<K> for Local {
    type Kind = Local;
}

/// The callback was checked against `H`'s kind, so a hand-written `IsA` must not lead to the other kind.
#[inline]
pub(crate) fn root_of<H: Reference + IsA<R>, R: Reference>(handle: &H) -> &R {
    assert!(H::Kind::LOCAL == R::Kind::LOCAL);
    IsA::as_base(handle)
}

#[inline]
#[track_caller]
pub(crate) fn changes<H, P, F>(
    handle: &H,
    path: P,
    traits: Traits<P::Leaf>,
    options: Options,
    local: bool,
    mut f: F,
) -> Subscription
where
    H: Reference + IsA<P::Root>,
    P: KeyPath,
    F: FnMut(&H, &Change<'_, P::Value>) + 'static,
{
    let lent = Lent::new(handle);
    let callback = move |change: &Change<'_, P::Value>| f(lent.get(change.cx.subject), change);
    let request = present::<_, P::Reach, _>(traits, options, local, Site::new(path.as_str()), callback);
    path.attach(root_of(handle), request)
}

#[inline]
#[track_caller]
pub(crate) fn values<H, P>(
    handle: &H,
    path: P,
    local: bool,
    mut f: impl FnMut(&H, &P::Value) + 'static,
) -> Subscription
where
    H: Reference + IsA<P::Root>,
    P: KeyPath<Leaf: Clone>,
{
    let traits = Traits { setter: Setter::COPYING, ..path.traits() };
    let lent = Lent::new(handle);
    let site = Site::new(path.as_str());
    let request =
        present_values::<_, P::Reach>(traits, local, site, move |object, value| f(lent.get(object), value));
    path.attach(root_of(handle), request)
}

#[track_caller]
pub(crate) fn edits<H, P, F>(handle: &H, path: P, local: bool, mut f: F) -> Subscription
where
    H: Reference + IsA<P::Root>,
    P: KeyPath<Leaf: Collection>,
    F: FnMut(&H, &<P::Leaf as Collection>::Edit) + 'static,
{
    let lent = Lent::new(handle);
    let (listener, wants) =
        EditListener::<P::Leaf, _>::erased(move |object: &AnyObject, edit: &_| f(lent.get(object), edit));
    let site = Site::new(path.as_str());
    path.attach(
        root_of(handle),
        Request { listener, wants, starts: true, local, setter: Setter::COPYING, site },
    )
}

#[track_caller]
pub(crate) fn any_key<H: Reference>(handle: &H, f: impl FnMut(&H, &'static str) + 'static) -> Subscription {
    struct AnyKey<H, F>(Lent<H>, F);

    impl<H: Reference, F: FnMut(&H, &'static str)> Listener for AnyKey<H, F> {
        fn hear(&mut self, cx: &Cx<'_>, notice: &Notice<'_>) {
            let key = notice.head.topic.key_index().map(|index| cx.host.isa().key_at(index));
            if let Some(key) = key.filter(|key| key.exposed && !notice.head.more) {
                self.1(self.0.get(cx.host), key.name());
            }
        }
    }

    let listener = AnyListener::new(AnyKey(Lent::new(handle), f));
    Subscription::to_any_key(object_of(handle), &Site::new("<any key>"), listener)
}
