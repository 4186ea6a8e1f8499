//! What the client sent, as it was before the script could change it. A command line leaves it empty.

use alloc::rc::Rc;

use phpr_engine::prelude::*;

pub type Body = Rc<dyn AsRef<[u8]>>;

#[derive(Default)]
pub struct Input {
    pub query: Array,
    pub form: Array,
    pub cookies: Array,
    /// Builds `$_SERVER`.
    pub server: Option<fn(&mut Vm) -> Array>,
    /// Builds the variables that a web server passed, which `getenv` puts before the process's own.
    pub environment: Option<fn(&mut Vm) -> Array>,
    /// What `php://input` reads.
    pub body: Option<Body>,
}

/// Why an upload is missing. The numbers are PHP's `UPLOAD_ERR_` constants.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum UploadError {
    OverSetting = 1,
    OverFormLimit = 2,
    Partial = 3,
    NoFile = 4,
    NoDirectory = 6,
    CannotWrite = 7,
}

/// Provided by a build that has files. It puts an upload in one that lasts until the request ends, and gives its path.
pub struct UploadStore(pub fn(&mut Vm, &[u8]) -> core::result::Result<Str, UploadError>);
