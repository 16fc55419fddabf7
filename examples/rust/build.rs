//! Generates the kernel, and compiles it with its glue.

use std::{env, process::Command};

fn main() {
    let folder = env::var("OUT_DIR").unwrap();
    let status = Command::new(env::var("MUMFORD").unwrap_or("mumford".into()))
        .args(["generate", "P-256", "-o", &folder, "--prefix", "p256"])
        .args(["--static", "--only", "decompress,mul,compress"])
        .status()
        .expect("cannot run mumford; put it on PATH, or name it in MUMFORD");
    assert!(status.success());
    cc::Build::new().file("src/glue.c").include(&folder).compile("p256");
    println!("cargo:rerun-if-changed=src/glue.c");
    println!("cargo:rerun-if-env-changed=MUMFORD");
}
