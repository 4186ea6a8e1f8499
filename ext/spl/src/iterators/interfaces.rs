//! The interfaces that extend `Iterator`.

use phpr_engine::prelude::*;

pub struct RecursiveIterator;

#[php_class(interface, implements("Iterator"))]
impl RecursiveIterator {
    fn has_children(this: &Object) -> bool;

    #[php(returns = "?RecursiveIterator")]
    fn get_children(this: &Object) -> Value;
}

pub struct OuterIterator;

#[php_class(interface, implements("Iterator"))]
impl OuterIterator {
    #[php(returns = "?Iterator")]
    fn get_inner_iterator(this: &Object) -> Value;
}

pub struct SeekableIterator;

#[php_class(interface, implements("Iterator"))]
impl SeekableIterator {
    fn seek(this: &Object, offset: i64);
}
