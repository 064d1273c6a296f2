//! The home: settings, manifests, knowledge and this machine's state.
