//! HTTP/1.0 and 1.1 on byte slices.

mod head;
mod media;
mod response;
mod scanner;

pub use head::{Head, Placement};
pub use media::media_type;
pub use response::{error_page, write_head};
pub use scanner::Scanner;
