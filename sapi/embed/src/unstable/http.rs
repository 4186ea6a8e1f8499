//! Requests that come over HTTP.

use alloc::rc::Rc;
use alloc::vec::Vec;

use phpr_engine::Vm;
use phpr_ext_runtime::http_date::HttpDate;
pub use phpr_request::http::{Head, Placement, Scanner, error_page, media_type};
use phpr_request::{Body, Response};
pub use phpr_request::{Limits, Progress, Status};

use crate::{Engine, Request};

/// Sends the head of a response, which closes its connection. Told whether a body is to follow.
pub type HeadSink = fn(&[u8], bool);

#[derive(Default)]
struct Exchange(Option<(Head, HeadSink)>);

fn send_head(vm: &mut Vm) {
    let Some((request, sink)) = vm.state::<Exchange>().0.take() else { return };
    let (now, mut text) = (HttpDate(vm.host.now().as_secs() as i64), Vec::new());
    let response = vm.state::<Response>();
    phpr_request::http::write_head(&mut text, &request, response, now, false);
    text.extend(b"\r\n");
    sink(&text, request.method != "HEAD" && response.status.map(Status).is_none_or(Status::allows_body));
}

impl Engine {
    /// Starts a request with a client's query, cookies, body and headers. The response's body is the script's output.
    /// After an error nothing has been sent.
    pub fn http_request(
        &mut self,
        head: Head,
        placement: &Placement<'_>,
        body: Vec<u8>,
        sink: HeadSink,
    ) -> Result<Request<'_>, Status> {
        let lease = self.begin();
        let request = head.to_request(placement, Some(Rc::new(body) as Body), send_head);
        self.vm.state::<Exchange>().0 = Some((head, sink));
        if let Err(status) = phpr_request::begin(self.enter(), request) {
            self.reset();
            return Err(status);
        }
        Ok(Request::new(self, lease))
    }

    /// What the settings allow a POST's body.
    pub fn post_limit(&mut self) -> u64 {
        Limits::post_setting(&mut self.vm)
    }
}
