//! Hooking a setter for a whole class.

use crate::Error;
use crate::class::Class;
use crate::key::hooks::{Hook, for_class};
use crate::model::Reference;
use crate::path::FieldPath;

impl Class {
    /// Wraps the setter of a field for every instance of this class and of its subclasses, present or future.
    ///
    /// `f` is as for [`Handle::hook`](crate::Handle::hook). An object's own hooks run first, then those of its class,
    /// then those of each superclass; within each, the latest first. A notifying class stands for its superclass.
    ///
    /// ```
    /// # use kvo_core::prelude::*;
    /// #[derive(Observable)]
    /// struct Person { age: u32 }
    ///
    /// let _cap = Class::of::<Person>().hook(key_path!(Person.age), |_, age, next| next(age.min(150)))?;
    /// let ada = PersonRef::new(Person { age: 35 });
    /// ada.set_age(200);
    /// assert_eq!(ada.age(), 150);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`WrongClass`](crate::ErrorKind::WrongClass) unless the path starts at this class or at a superclass.
    pub fn hook<P: FieldPath<Leaf: Clone>, F>(&'static self, path: P, f: F) -> Result<Hook, Error>
    where
        F: Fn(&P::Root, P::Leaf, &dyn Fn(P::Leaf)) + Send + Sync + 'static,
    {
        self.require(Class::of::<<P::Root as Reference>::Model>())?;
        Ok(Hook::on_class(self.nominal(), for_class(path.index(), f)))
    }
}
