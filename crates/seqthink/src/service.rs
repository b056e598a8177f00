//! The backend as `upstream` calls it.

use seqthink_core::answer::Answer;
use seqthink_core::{Request, Result};

pub struct Service(pub crate::app::Backend);

impl Service {
    pub fn call(&self, request: Request) -> impl Future<Output = Result<Answer>> + use<> {
        self.0.call(request.call)
    }
}
