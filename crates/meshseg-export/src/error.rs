/// Why an asset cannot be written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum ExportError {
    #[error(
        "the file holds single-precision numbers, and these are out of their range; set a scale (--scale)"
    )]
    OutOfRange,
    #[error("the file can hold at most 4 GB; use fewer frames or smaller textures")]
    TooLarge,
    #[error(
        "the skin does not fit the surface: it needs weights on its own joints for each vertex, and a key for each time"
    )]
    Inconsistent,
    #[error(transparent)]
    Json(#[from] serde_json::Error),
}
