#![no_main]

libfuzzer_sys::fuzz_target!(|input: (u64, &str)| invariants::lagging_buffer(input.1, input.0));
