use pulse_store::Settings;

/// Few tokenizers spend more than one token on three bytes of code or prose, so a budget enforced
/// in bytes holds without loading one.
const BYTES_PER_TOKEN: usize = 3;

/// A ceiling on the size of a text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Budget {
    bytes: usize,
}

impl Budget {
    pub const UNLIMITED: Self = Self { bytes: usize::MAX };

    pub const fn tokens(tokens: usize) -> Self {
        Self { bytes: tokens.saturating_mul(BYTES_PER_TOKEN) }
    }

    pub const fn bytes(bytes: usize) -> Self {
        Self { bytes }
    }

    /// The `contextTokens` setting.
    pub(crate) fn for_prompt(settings: &Settings) -> Self {
        Self::tokens(settings.context_tokens as usize)
    }

    pub fn in_bytes(self) -> usize {
        self.bytes
    }

    pub fn in_tokens(self) -> usize {
        self.bytes.div_ceil(BYTES_PER_TOKEN)
    }

    pub fn holds(self, text: &str) -> bool {
        text.len() <= self.bytes
    }

    pub fn estimate_tokens(text: &str) -> usize {
        Self::bytes(text.len()).in_tokens()
    }
}
