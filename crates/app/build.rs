//! On Linux with glibc, links the binary statically, since loading shared libraries is a quarter of a hook's time.
//!
//! It is linked at a fixed address too, since relocating its tables is another tenth.
//! `SAYSO_LINK=dynamic` links as usual.
//!
//! `-C target-feature=+crt-static` does the same, but a package cannot set it for `cargo install`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// The shared libraries that rustc asks for, each with the archive that stands in for it.
const ARCHIVES: [(&str, &str); 7] = [
    ("c", "c"),
    ("dl", "dl"),
    ("gcc_s", "gcc_eh"),
    ("m", "m"),
    ("pthread", "pthread"),
    ("rt", "rt"),
    ("util", "util"),
];

/// Threads and unwinding are what a badly linked program gets wrong.
const TRIAL: &str =
    "fn main() { assert!(std::thread::spawn(|| std::panic::resume_unwind(Box::new(()))).join().is_err()) }";

fn main() {
    println!("cargo::rerun-if-env-changed=SAYSO_LINK");
    let is_wanted = variable("CARGO_FEATURE_CLI") == "1"
        && variable("SAYSO_LINK") != "dynamic"
        && variable("TARGET").ends_with("-linux-gnu")
        && variable("TARGET") == variable("HOST");
    // A toolchain without the archives links as usual.
    if is_wanted && let Ok(arguments) = static_arguments(&PathBuf::from(variable("OUT_DIR"))) {
        arguments.iter().for_each(|argument| println!("cargo::rustc-link-arg-bins={argument}"));
    }
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// The linker arguments, once a trial program has been linked with them and has run.
fn static_arguments(folder: &Path) -> io::Result<[String; 3]> {
    // The linker reads a library that is text as a script.
    let scripts = folder.join("static");
    fs::create_dir_all(&scripts)?;
    for (shared, archive) in ARCHIVES {
        let script = format!("GROUP(-l:lib{archive}.a -l:libc.a -l:libgcc_eh.a -l:libgcc.a)");
        fs::write(scripts.join(format!("lib{shared}.so")), script)?;
    }
    let arguments = ["-static".to_owned(), "-no-pie".to_owned(), format!("-L{}", scripts.display())];

    fs::write(folder.join("trial.rs"), TRIAL)?;
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(folder.join("trial.rs")).arg("--out-dir").arg(folder);
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    if rustc.output()?.status.success() && Command::new(folder.join("trial")).output()?.status.success() {
        Ok(arguments)
    } else {
        Err(io::ErrorKind::Unsupported.into())
    }
}
