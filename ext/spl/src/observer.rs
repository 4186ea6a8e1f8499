//! The interfaces of the observer pattern.

use phpr_engine::prelude::*;

pub struct SplObserver;

#[php_class(interface)]
impl SplObserver {
    fn update(this: &Object, #[ty("SplSubject")] subject: &Object);
}

pub struct SplSubject;

#[php_class(interface)]
impl SplSubject {
    fn attach(this: &Object, #[ty("SplObserver")] observer: &Object);
    fn detach(this: &Object, #[ty("SplObserver")] observer: &Object);
    fn notify(this: &Object);
}
