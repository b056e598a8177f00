fn main() -> std::process::ExitCode {
    seqthink::run()
}
