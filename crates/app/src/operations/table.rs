//! The one list of operations. A type that is missing here cannot be an [`Operation`], so `serve`
//! answers every one.
//!
//! A type's name and fields are its form on the network. A server refuses a field that it does not
//! know, so give a new one a default, and leave it out of the JSON while it has that value.

use seqthink_core::call::Call;

use super::*;
use crate::tokens::RegisterProject;

/// Implemented by the list below, and nowhere else.
#[diagnostic::on_unimplemented(note = "add `{Self}` to the list in operations/table.rs")]
pub trait Listed {
    const NAME: &'static str;
}

/// Code that is generic over the operation that [`by_name`] finds.
pub trait Visitor {
    type Output;

    fn visit<O: Operation>(self) -> Self::Output;
}

macro_rules! operations {
    ($($operation:ident,)*) => {
        $(impl Listed for $operation {
            const NAME: &'static str = stringify!($operation);
        })*

        pub const NAMES: &[&str] = &[$($operation::NAME),*];

        pub fn by_name<V: Visitor>(name: &str, visitor: V) -> Option<V::Output> {
            match name {
                $($operation::NAME => Some(visitor.visit::<$operation>()),)*
                _ => None,
            }
        }
    };
}

operations! {
    Brief,
    Call,
    Changes,
    CheckStore,
    CurrentProject,
    DescribeProject,
    Find,
    FindStep,
    Import,
    Index,
    ListChains,
    ListFindings,
    ListProjects,
    MergeProject,
    Outline,
    PendingUploads,
    ReadEntries,
    ReadSteps,
    Recall,
    RegisterProject,
    Remove,
    Search,
    SummarizeProjects,
}
