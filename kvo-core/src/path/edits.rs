//! Showing a collection's changes as edits.

use crate::dispatch::guarded;
use crate::edit::Collection;
use crate::notice::{Cut, Edited, Head, Notice, Payload, Phase, Replaced, Topic, Wants};
use crate::observe::{AnyListener, Cx, Listener};
use crate::raw::{AnyLabelled, AnyObject};
use std::marker::PhantomData;

/// Calls back with each edit of a `C`. Anything else that changes it becomes a reset.
pub(crate) struct EditListener<C, F> {
    callback: F,
    initial: Option<Box<dyn Payload>>,
    collection: PhantomData<C>,
}

impl<C: Collection, F: FnMut(&AnyObject, &C::Edit) + 'static> EditListener<C, F> {
    pub(crate) fn erased(callback: F) -> (AnyListener, Wants) {
        (
            AnyListener::new(Self { callback, initial: None, collection: PhantomData }),
            Wants::CHANGES | Wants::NEW | Wants::SILENT,
        )
    }

    #[inline]
    fn show(&mut self, cx: &Cx<'_>, notice: &Notice<'_>) {
        if let Some(Edited(edit)) = notice.get::<Edited<C>>() {
            (self.callback)(cx.subject, edit);
        } else if let Some(replaced) = notice.get::<Replaced<C>>() {
            (self.callback)(cx.subject, &C::reset(replaced.new.as_ref()));
        } else if notice.get::<Cut>().is_some() {
            (self.callback)(cx.subject, &C::reset(None));
        }
    }
}

impl<C: Collection, F: FnMut(&AnyObject, &C::Edit) + 'static> Listener for EditListener<C, F> {
    fn start(&mut self, value: Box<dyn Payload>) {
        self.initial = Some(value);
    }

    fn hear(&mut self, cx: &Cx<'_>, notice: &Notice<'_>) {
        if self.initial.is_some() {
            guarded(|| self.settle(cx));
            if !cx.is_live() {
                return;
            }
        }
        self.show(cx, notice);
    }

    fn hear_plain(&mut self, host: &AnyObject, payload: AnyLabelled<'_>) -> bool {
        let edit = payload.downcast::<Edited<C>>().filter(|_| self.initial.is_none());
        edit.map(|edit| (self.callback)(host, &edit.0)).is_some()
    }

    fn settle(&mut self, cx: &Cx<'_>) {
        if let Some(value) = self.initial.take() {
            self.show(cx, &Notice::new(Head::new(Topic::NONE, 0, Phase::Final), &*value));
        }
    }
}
