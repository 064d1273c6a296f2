pub(crate) use pulse_syntax::Credentials;
