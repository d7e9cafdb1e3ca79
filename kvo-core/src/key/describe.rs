//! Entering typed keys into a class's erased key table.

use super::access::{ElementSetter, FieldAccess};
use super::{Computed, Field, Key, Ops, Setter, hooks};
use crate::class::{
    Class, Closures, Description, FieldLayout, Getter, KeyInfo, Putter, Side, Storage, Thunk,
};
use crate::model::{Data, Observable, Reference, part, part_mut};
use crate::notice::{CopyFn, Payload, Replaced, Wants};
use crate::observe::Plan;
use crate::raw::{AnyObject, Kind, Writing};
use crate::{Error, ErrorKind};
use std::any::{Any, type_name};
use std::cell::Cell;
use std::mem;

impl Description {
    /// Adds a field. It is `exposed` if its getter is as visible as the struct, and `writable` unless `read_only`.
    pub fn field<T: Observable, V>(
        &mut self,
        field: &'static Field<T, V>,
        ops: Ops<V>,
        offset: usize,
        exposed: bool,
        writable: bool,
        elements: Option<ElementSetter<T, V>>,
    ) {
        self.has_local_parts |= T::Kind::LOCAL;
        let access = |codec| Box::new(FieldAccess { field, codec, setter: ops.setter, elements }) as _;
        self.keys.push(KeyInfo {
            exposed,
            writable,
            layout: Some(FieldLayout { offset, size: size_of::<V>(), align: align_of::<V>() }),
            storage: Some(Box::new(Stored { field, ops })),
            access: ops.codec.map(access),
            ..key_info(field, ops, true)
        });
    }

    /// Adds a computed key.
    pub fn computed<T: Observable, V>(&mut self, key: &'static Computed<T, V>, ops: Ops<V>) {
        let handle = |object: &AnyObject| object.downcast::<T::Handle>().ok_or(ErrorKind::WrongThread);
        let access = |codec| {
            let get: Getter<V> = Box::new(move |object| Ok(key.evaluate(&handle(object)?)));
            let set = key
                .set
                .map(|set| -> Putter<V> { Box::new(move |object, value| set(&handle(object)?, value)) });
            Box::new(Closures { codec, get, set, same: key.meta().same }) as _
        };
        self.keys.push(KeyInfo { access: ops.codec.map(access), ..key_info(key, ops, key.set.is_some()) });
    }

    /// Overrides the setter of an inherited field.
    pub fn override_setter<H: Reference, T, V: Clone + 'static>(
        &mut self,
        field: &Field<T, V>,
        f: fn(&H, V, &dyn Fn(V)),
    ) {
        self.overrides.push(hooks::for_class(field.meta.index, f));
    }
}

fn key_info<K: Key>(key: &K, ops: Ops<K::Value>, has_setter: bool) -> KeyInfo {
    let name = key.meta().name;
    KeyInfo {
        name,
        setter_name: has_setter.then(|| format!("set_{name}")),
        index: key.meta().index,
        type_name: type_name::<K::Value>(),
        ty: ops.codec.map(|codec| codec as _),
        json: ops.json,
        editing: ops.editing,
        exposed: true,
        writable: has_setter,
        layout: None,
        storage: None,
        distinct: key.meta().same.is_some(),
        access: None,
        tripwire: None,
        home: None,
        copying: Default::default(),
    }
}

struct Stored<T: 'static, V: 'static> {
    field: &'static Field<T, V>,
    ops: Ops<V>,
}

fn cast<V: 'static>(value: &dyn Any) -> &V {
    value.downcast_ref().expect("a value of the key's type")
}

fn cast_mut<V: 'static>(value: &mut dyn Any) -> &mut V {
    value.downcast_mut().expect("a value of the key's type")
}

impl<T: Observable, V> Stored<T, V> {
    /// An observer's key path may have known more about the type than the derive did.
    fn copy(&self, object: &AnyObject) -> Option<CopyFn<V>> {
        self.ops.setter.copy.or_else(|| object.isa().known_setter::<Setter<V>>(self.field.meta.index)?.copy)
    }

    fn same(&self, a: &V, b: &V) -> bool {
        self.field.meta.same.or(self.ops.equal).is_some_and(|same| same(a, b))
    }

    fn value<'a>(&self, data: &'a dyn Data) -> &'a V {
        (self.field.get)(part(data))
    }
}

impl<T: Observable, V> Storage for Stored<T, V> {
    fn thunk(&self) -> &dyn Thunk {
        self.ops.setter
    }

    fn is_manual(&self) -> bool {
        self.field.manual
    }

    fn has_setter(&self) -> bool {
        self.field.set.is_some()
    }

    fn is_intercepted(&self, object: &AnyObject) -> bool {
        self.has_setter() || hooks::copy_if_hooked::<V>(object, self.field.meta.index).is_some()
    }

    fn slot<'a>(&self, data: &'a dyn Data) -> &'a dyn Any {
        self.value(data)
    }

    fn slot_mut<'a>(&self, data: &'a mut dyn Data) -> &'a mut dyn Any {
        (self.field.get_mut)(part_mut(data))
    }

    fn snapshot(&self, object: &AnyObject, data: &dyn Data, side: Side) -> Box<dyn Payload> {
        let copy = self.copy(object);
        let value = copy.map(|copy| copy(self.value(data)));
        let (old, new) = if side == Side::Old { (value, None) } else { (None, value) };
        Box::new(Replaced { old, new, copy, same: self.field.meta.same })
    }

    fn differ(&self, a: &dyn Any, b: &dyn Any) -> bool {
        !self.same(cast(a), cast(b))
    }

    fn differ_in(&self, a: &dyn Data, b: &dyn Data) -> bool {
        !self.same(self.value(a), self.value(b))
    }

    fn swap(&self, a: &mut dyn Any, b: &mut dyn Any) {
        mem::swap::<V>(cast_mut(a), cast_mut(b));
    }

    fn copy_into(&self, from: &dyn Any, to: &mut dyn Any) {
        if let Some(copy) = self.ops.setter.copy {
            *cast_mut(to) = copy(cast(from));
        }
    }

    fn run_hooks(&self, object: &AnyObject, value: &mut dyn Any) -> bool {
        let Some(copy) = hooks::copy_if_hooked::<V>(object, self.field.meta.index) else { return true };
        let passed = Cell::new(None);
        _ = hooks::around(object, self.field.meta.index, copy(cast(value)), |value| {
            passed.set(Some(value));
            Ok(())
        });
        passed.into_inner().map(|passed| *cast_mut(value) = passed).is_some()
    }

    fn run_setter(&self, data: &mut dyn Data) -> Result<(), Error> {
        let Some(set) = self.field.set else { return Ok(()) };
        let uncopyable = || {
            Error::from(ErrorKind::NotClone { type_name: type_name::<V>() })
                .at(Class::of::<T>().name(), self.field.meta.name)
        };
        let value = self.ops.setter.copy.ok_or_else(uncopyable)?(self.value(data));
        let data = part_mut(data);
        *(self.field.get_mut)(data) = set(data, value);
        Ok(())
    }

    fn validate(&self, data: &dyn Data) -> Result<(), Error> {
        self.field.validate.map_or(Ok(()), |_| self.field.check(part(data), self.value(data)))
    }

    fn announce(&self, data: &Writing<'_, dyn Data>, old: &dyn Any) -> Option<Box<dyn Payload>> {
        self.field.note_if_manual(data);
        let index = self.field.meta.index;
        let copy = data.object().isa().setter::<Setter<V>>(index)?.copy;
        let plan = Plan::begin(data, index)?;
        let change = data.lend(|data| {
            let side = |value, wanted| copy.filter(|_| wanted).map(|copy| copy(value));
            let same = self.field.meta.same;
            let old = side(cast(old), plan.wants.has(Wants::OLD) || same.is_some());
            Replaced {
                old,
                new: side(self.value(data), plan.wants.has(Wants::NEW) || same.is_some()),
                copy,
                same,
            }
        });
        plan.enqueue(data.cover(), Box::new(change), false, false)
    }
}
