//! One adapter for each agent: hook protocols and installers.
