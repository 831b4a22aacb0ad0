//! A whole file. Its content chooses the reader, so the seeds decide which one is fuzzed.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = meshloupe_fuzz::inspect(bytes);
});
