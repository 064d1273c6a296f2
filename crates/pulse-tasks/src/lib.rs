//! Agents that own repositories, and tasks across them.
