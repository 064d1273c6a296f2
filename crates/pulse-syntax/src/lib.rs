//! Bytes to text, languages, chunks, declarations and secret masking.
