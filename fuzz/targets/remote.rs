#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| seqthink_fuzz::remote(input));
