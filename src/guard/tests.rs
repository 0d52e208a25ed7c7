//! Tests of the whole guard.
