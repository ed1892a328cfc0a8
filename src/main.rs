fn main() -> std::process::ExitCode {
    optverify::cli::main()
}
