pub use pulse_syntax::output::Frame;
