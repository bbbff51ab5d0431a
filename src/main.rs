fn main() -> std::process::ExitCode {
    scangen::command_main()
}
