//! The coding engine: providers, tools and plugins.
