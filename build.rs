//! Generates bindings to the engine's structs and names what this PHP can do.

use std::{env, path::PathBuf, process::Command};

use anyhow::{Context, Result, ensure};

/// Each cfg names a capability, with the first PHP that has it.
const CAPABILITIES: &[(&str, u32)] = &[
    ("php_default_object_handlers", 80300),
    ("php_iterator_copies", 80300),
    ("php_hidden_unwinding", 80300),
    ("php_literal_type_names", 80300),
    ("php_stack_limit", 80300),
    ("php_typed_constants", 80300),
    ("php_weak_map_cycles", 80300),
    ("php_frameless_calls", 80400),
    ("php_internal_observer_slots", 80400),
    ("php_generators_keep_their_closure", 80400),
    ("php_generators_rest_on_yield", 80400),
    ("php_lazy_objects", 80400),
    ("php_property_hooks", 80400),
    ("php_no_discard", 80500),
    ("php_resolved_shutdown_functions", 80500),
];

fn php_config(option: &str) -> Result<String> {
    let program = env::var("PHP_CONFIG").unwrap_or_else(|_| "php-config".into());
    let output = Command::new(&program)
        .arg(option)
        .output()
        .with_context(|| format!("cannot run {program}: install PHP's headers or set PHP_CONFIG"))?;
    ensure!(output.status.success(), "{program} {option} failed");
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}

fn main() -> Result<()> {
    println!("cargo::rerun-if-env-changed=PHP_CONFIG");
    println!("cargo::rerun-if-changed=src/engine/sys.h");

    let version: u32 = php_config("--vernum")?.parse()?;
    ensure!(version >= 80200, "zvalscope needs PHP 8.2 or later");
    let include_dir = php_config("--include-dir")?;
    let settings = std::fs::read_to_string(format!("{include_dir}/main/php_config.h"))?;

    let by_version = CAPABILITIES.iter().map(|&(name, since)| (name, version >= since));
    let by_build = [
        ("php_zts", settings.contains("#define ZTS 1")),
        ("php_debug", settings.contains("#define ZEND_DEBUG 1")),
        ("php_execution_timers", settings.contains("#define ZEND_MAX_EXECUTION_TIMERS 1")),
    ];
    for (name, present) in by_version.chain(by_build) {
        println!("cargo::rustc-check-cfg=cfg({name})");
        if present {
            println!("cargo::rustc-cfg={name}");
        }
    }

    bindgen::Builder::default()
        .header("src/engine/sys.h")
        .clang_args(php_config("--includes")?.split_whitespace())
        .clang_arg("-D_GNU_SOURCE")
        .allowlist_file(format!("{include_dir}/.*"))
        // Both a macro and an enum member.
        .blocklist_var("SAPI_HEADER_ADD")
        .prepend_enum_name(false)
        .derive_debug(false)
        .layout_tests(false)
        .generate_comments(false)
        .generate()?
        .write_to_file(PathBuf::from(env::var("OUT_DIR")?).join("sys.rs"))?;
    Ok(())
}
