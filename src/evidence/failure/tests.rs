//! Tests of the failure rules.
