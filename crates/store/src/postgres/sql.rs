//! A statement with its parameters, ready to be sent along with others.

use tokio_postgres::types::{ToSql, Type};

pub struct Sql {
    pub text: &'static str,
    pub params: Vec<Box<dyn Param>>,
}

/// Knows its own SQL type, so that a statement can run without first being prepared.
pub trait Param: ToSql + Sync {
    fn sql_type(&self) -> Type;
}

macro_rules! params {
    ($($rust:ty => $sql:ident),*) => {$(
        impl Param for $rust {
            fn sql_type(&self) -> Type {
                Type::$sql
            }
        }

        impl Param for Option<$rust> {
            fn sql_type(&self) -> Type {
                Type::$sql
            }
        }
    )*};
}

params!(
    bool => BOOL, i64 => INT8, String => TEXT, Vec<u8> => BYTEA, Vec<i64> => INT8_ARRAY,
    Vec<Option<i64>> => INT8_ARRAY, Vec<String> => TEXT_ARRAY, Vec<Vec<u8>> => BYTEA_ARRAY
);

macro_rules! sql {
    ($text:expr $(, $param:expr)* $(,)?) => {
        $crate::postgres::sql::Sql { text: $text, params: vec![$(Box::new($param)),*] }
    };
}
pub(super) use sql;

/// The key of the project whose id is a parameter.
macro_rules! project_key {
    ($param:literal) => {
        concat!("(SELECT key FROM seqthink.projects WHERE sha256(id) = sha256(", $param, "))")
    };
}
pub(super) use project_key;

/// A name or label, as its column holds it.
pub fn bytes(text: &str) -> Vec<u8> {
    text.into()
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

pub fn limit(count: usize) -> i64 {
    count.try_into().unwrap_or(i64::MAX)
}
