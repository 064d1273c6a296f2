//! Text to vectors: model set-up, inference and lending the warm model.
