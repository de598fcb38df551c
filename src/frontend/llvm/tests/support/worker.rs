fn main() -> std::process::ExitCode {
    sextant_llvm::serve()
}
