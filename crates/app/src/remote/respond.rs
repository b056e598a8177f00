//! Answers one operation from the network. Nothing in it is trusted.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use seqthink_core::call::Call;
use seqthink_core::context::ProjectFiles;
use seqthink_core::{Error, Result, dialect, limits, secrets, text};
use serde::Serialize;
use serde_json::Value;

use super::check;
use super::files::SentFiles;
use super::wire::{Request, Response};
use crate::Backend;
use crate::operations::{self, Listed, Operation, Permission, Visitor};

/// Why a request is not one that this version knows.
#[derive(Debug)]
pub struct Unreadable(pub String);

type Answer = Result<BoxFuture<'static, String>, Unreadable>;

/// Starts the operation with this name, and gives the JSON of its [`Response`].
///
/// The backend has the token's project and permission, and its author if the token fixes one. Its
/// caller is put before the request's, so that no token's calls pass for another's.
pub fn respond(backend: Backend, name: &str, body: &[u8]) -> Answer {
    let body = dialect::read_json(body).map_err(unreadable)?;
    let incoming = Incoming { backend, body };
    if name == Call::NAME {
        return incoming.start(|backend, mut call| match check::call(&mut call) {
            Ok(()) => backend.call(call).boxed(),
            Err(refusal) => std::future::ready(Err(refusal)).boxed(),
        });
    }
    operations::by_name(name, incoming).unwrap_or_else(|| Err(unreadable("an unknown operation")))
}

struct Incoming {
    backend: Backend,
    body: Value,
}

impl Visitor for Incoming {
    type Output = Answer;

    fn visit<O: Operation>(self) -> Answer {
        self.start(|backend, operation: O| backend.submit(operation).boxed())
    }
}

impl Incoming {
    fn start<O: Operation>(
        self,
        run: fn(&Backend, O) -> BoxFuture<'static, Result<O::Reply>>,
    ) -> Answer {
        let Request { operation, author, caller, turn, files } = read::<O>(self.body)?;
        let files = match files.map(SentFiles::new).transpose() {
            Ok(files) => files.map(Arc::new),
            Err(refusal) => return Ok(std::future::ready(response::<()>(Err(refusal))).boxed()),
        };
        let mut backend =
            self.backend.with_files(files.clone().map(|it| it as Arc<dyn ProjectFiles>));
        if backend.author.is_empty() {
            backend.author = author_named(&author);
        }
        let token = backend.caller.take().unwrap_or_default();
        backend.caller = caller.map(|caller| format!("{token} {caller:.512}"));
        backend.turn = turn;
        // Only a read can be run again.
        let files = files.filter(|_| operation.permission() == Permission::Read);
        let answer = run(&backend, operation).map(move |result| {
            match files.map(|files| files.missing()).filter(|paths| !paths.is_empty()) {
                Some(paths) => text::json(&Response::<()>::NeedsFiles(paths)),
                None => response(result),
            }
        });
        Ok(answer.boxed())
    }
}

/// A field that this version does not know may be one that a newer client wants stored.
fn read<O: Operation>(body: Value) -> Result<Request<O>, Unreadable> {
    let mut unknown = None;
    let request = serde_ignored::deserialize(body, |path| unknown = Some(path.to_string()));
    let request = request.map_err(unreadable)?;
    unknown.map_or(Ok(request), |path| Err(unreadable(format_args!("unknown field {path}"))))
}

fn response<T: Serialize>(result: Result<T>) -> String {
    text::json(&match result {
        Ok(reply) => Response::Reply(reply),
        Err(Error::Invalid(why)) => Response::Invalid(why),
        Err(Error::NotFound(id)) => Response::NotFound(id),
        Err(Error::Store(cause)) => Response::Failed(cause.to_string()),
    })
}

fn unreadable(cause: impl ToString) -> Unreadable {
    let mut cause = cause.to_string();
    secrets::mask(&mut cause);
    Unreadable(text::line(&cause, 200))
}

/// A client's name, fit to be stored.
pub fn author_named(client: &str) -> String {
    let mut name = client.to_owned();
    secrets::mask(&mut name);
    Some(text::line(&name, limits::NAME_CHARS))
        .filter(|it| !it.is_empty())
        .unwrap_or("agent".into())
}
