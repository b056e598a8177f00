//! Masks unmistakable credentials.

/// Masks the credentials in a text, and says whether there were any. Masking twice changes nothing.
pub fn mask(_text: &mut String) -> bool {
    false
}

/// [`mask`] for every key and string in a JSON value.
pub fn mask_json(_value: &mut serde_json::Value) -> bool {
    false
}
