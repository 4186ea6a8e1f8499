//! The Standard PHP Library: data structures, iterators and exceptions.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod array;
mod cursor;
mod exceptions;
mod files;
mod fixed_array;
mod heap;
mod iterators;
mod legacy_format;
mod linked_list;
mod object_storage;
mod observer;
pub mod state;

use iterators::{append, caching, filter, interfaces, limit, multiple, recursive, regex, tree, wrapper};
use phpr_engine::prelude::*;

pub static EXTENSION: Extension = Extension {
    name: "SPL",
    functions: functions![iterators::functions::{iterator_apply, iterator_count, iterator_to_array}, spl_classes],
    classes: &[
        exceptions::LogicException::CLASS,
        exceptions::BadFunctionCallException::CLASS,
        exceptions::BadMethodCallException::CLASS,
        exceptions::DomainException::CLASS,
        exceptions::InvalidArgumentException::CLASS,
        exceptions::LengthException::CLASS,
        exceptions::OutOfRangeException::CLASS,
        exceptions::RuntimeException::CLASS,
        exceptions::OutOfBoundsException::CLASS,
        exceptions::OverflowException::CLASS,
        exceptions::RangeException::CLASS,
        exceptions::UnderflowException::CLASS,
        exceptions::UnexpectedValueException::CLASS,
        interfaces::RecursiveIterator::CLASS,
        interfaces::OuterIterator::CLASS,
        interfaces::SeekableIterator::CLASS,
        recursive::RecursiveIteratorIterator::CLASS,
        wrapper::IteratorIterator::CLASS,
        filter::FilterIterator::CLASS,
        filter::RecursiveFilterIterator::CLASS,
        filter::CallbackFilterIterator::CLASS,
        filter::RecursiveCallbackFilterIterator::CLASS,
        filter::ParentIterator::CLASS,
        limit::LimitIterator::CLASS,
        limit::InfiniteIterator::CLASS,
        caching::CachingIterator::CLASS,
        caching::RecursiveCachingIterator::CLASS,
        limit::NoRewindIterator::CLASS,
        append::AppendIterator::CLASS,
        regex::RegexIterator::CLASS,
        regex::RecursiveRegexIterator::CLASS,
        limit::EmptyIterator::CLASS,
        tree::RecursiveTreeIterator::CLASS,
        array::classes::ArrayObject::CLASS,
        array::classes::ArrayIterator::CLASS,
        array::classes::RecursiveArrayIterator::CLASS,
        files::info::SplFileInfo::CLASS,
        files::directory::DirectoryIterator::CLASS,
        files::directory::FilesystemIterator::CLASS,
        files::directory::RecursiveDirectoryIterator::CLASS,
        files::directory::GlobIterator::CLASS,
        files::file::SplFileObject::CLASS,
        files::file::SplTempFileObject::CLASS,
        linked_list::SplDoublyLinkedList::CLASS,
        linked_list::SplQueue::CLASS,
        linked_list::SplStack::CLASS,
        heap::SplHeap::CLASS,
        heap::SplMinHeap::CLASS,
        heap::SplMaxHeap::CLASS,
        heap::SplPriorityQueue::CLASS,
        fixed_array::SplFixedArray::CLASS,
        observer::SplObserver::CLASS,
        observer::SplSubject::CLASS,
        object_storage::SplObjectStorage::CLASS,
        multiple::MultipleIterator::CLASS,
    ],
    ..Extension::EMPTY
};

#[php_function]
fn spl_classes() -> Array {
    let mut names: alloc::vec::Vec<_> = EXTENSION.classes.iter().map(|class| class.name).collect();
    names.sort_unstable();
    let mut classes = Array::new();
    names.into_iter().for_each(|name| classes.set_named(name, name));
    classes
}
