#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| invariants::selectors(input));
