//! How instances lie in memory.

use super::{Class, FieldLayout};

impl Class {
    /// The bytes that one instance allocates: the library's header, and then the struct.
    pub fn instance_size(&self) -> usize {
        self.shape.layout.size()
    }

    /// Where the struct starts in an instance, which is the size of the header with its padding.
    pub fn struct_offset(&self) -> usize {
        self.shape.offset
    }

    /// The fields that are keys, inherited ones first, with offsets from the start of this class's struct.
    ///
    /// ```
    /// # use kvo_core::prelude::*;
    /// #[derive(Observable)]
    /// #[repr(C)]
    /// struct Pixel { alpha: u8, color: u32 }
    ///
    /// let (name, color) = Class::of::<Pixel>().fields()[1];
    /// assert_eq!((name, color.offset, color.size, color.align), ("color", 4, 4, 4));
    /// ```
    pub fn fields(&self) -> Vec<(&'static str, FieldLayout)> {
        let Some(superclass) = self.superclass else { return Vec::new() };
        let mut fields = superclass.fields();
        fields.iter_mut().for_each(|(_, layout)| layout.offset += self.base_offset);
        let own = &self.keys[superclass.keys.len()..];
        fields.extend(own.iter().filter_map(|key| Some((key.name(), key.layout()?))));
        fields
    }
}
