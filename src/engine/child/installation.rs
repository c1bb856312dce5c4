//! Finds the binary and the extensions of the running PHP.

use std::{
    ffi::{CStr, OsStr, OsString, c_char, c_void},
    mem,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use crate::{
    child::Php,
    engine::{globals, host, sys, view::Array},
};

/// These hook the compiler or the executor, and so change what is being checked.
const LEFT_OUT: [&str; 11] = [
    "zend opcache",
    "xdebug",
    "pcov",
    "blackfire",
    "ddtrace",
    "newrelic",
    "opentelemetry",
    "spx",
    "tideways",
    "uopz",
    "xhprof",
];

/// # Safety
/// The pointer must be null or point to a C string.
unsafe fn path(text: *const c_char) -> Option<PathBuf> {
    // SAFETY: the caller's promise.
    (!text.is_null()).then(|| OsStr::from_bytes(unsafe { CStr::from_ptr(text) }.to_bytes()).into())
}

/// `configured` is the binary to use, unless it is empty.
pub fn find_php(configured: &[u8]) -> Php {
    let binary = if configured.is_empty() { find_binary() } else { OsStr::from_bytes(configured).into() };
    Php { binary, version: host::VERSION, extensions: extensions(), options: options() }
}

fn options() -> Vec<OsString> {
    // SAFETY: the command line sets these before start-up. Both texts may be null.
    let (ignores_ini, ini_file, settings) = unsafe {
        let interface = sys::sapi_module;
        (interface.php_ini_ignore != 0, path(interface.php_ini_path_override), path(interface.ini_entries))
    };
    let settings = settings.iter().flat_map(|text| text.as_os_str().as_bytes().split(|&byte| byte == b'\n'));
    let settings = settings.filter(|line| !line.is_empty()).map(|line| ["-d".into(), OsStr::from_bytes(line).into()]);
    let ini_file = ini_file.map(|file| ["-c".into(), file.into()]);
    ignores_ini.then(|| "-n".into()).into_iter().chain(ini_file.into_iter().chain(settings).flatten()).collect()
}

fn find_binary() -> PathBuf {
    // SAFETY: both are set at start-up, and the second may be null.
    let (interface, running) = unsafe { (CStr::from_ptr(sys::sapi_module.name), path((*globals::core()).php_binary)) };
    let is_cli = matches!(interface.to_bytes(), b"cli" | b"cli-server");
    // Elsewhere the running binary is a server, which the command-line one may sit beside.
    let folders = running.iter().flat_map(|server| [server.with_file_name(""), server.with_file_name("../bin")]);
    let folders: Vec<_> =
        folders.chain([Path::new(OsStr::from_bytes(&sys::PHP_BINDIR[..sys::PHP_BINDIR.len() - 1])).into()]).collect();
    let names = [format!("php{}.{}", sys::PHP_MAJOR_VERSION, sys::PHP_MINOR_VERSION), "php".into()];
    let installed = names.iter().flat_map(|name| folders.iter().map(move |folder| folder.join(name)));
    running.filter(|_| is_cli).into_iter().chain(installed).find(|binary| binary.is_file()).unwrap_or("php".into())
}

fn extensions() -> Vec<PathBuf> {
    // SAFETY: the registry holds pointers to the entries of loaded modules.
    let modules = unsafe { Array::new(&raw const sys::module_registry) }.entries();
    let library = |(name, entry): (crate::engine::view::Key<'_>, crate::engine::view::Zval<'_>)| {
        let name = name.as_string()?.as_bytes();
        // SAFETY: as above.
        let handle = unsafe { (*entry.pointer::<sys::zend_module_entry>()).handle };
        if name == env!("CARGO_PKG_NAME").as_bytes() {
            return library_of(find_php as *const c_void);
        }
        if handle.is_null() || LEFT_OUT.iter().any(|left_out| left_out.as_bytes() == name) {
            return None;
        }
        // SAFETY: the handle is that of a loaded library.
        library_of(unsafe { libc::dlsym(handle, c"get_module".as_ptr()) })
    };
    modules.filter_map(library).collect()
}

fn library_of(function: *const c_void) -> Option<PathBuf> {
    // SAFETY: `dladdr` only compares the address, and on success names a file for as long as it is loaded.
    unsafe {
        let mut info: libc::Dl_info = mem::zeroed();
        (libc::dladdr(function, &mut info) != 0).then(|| path(info.dli_fname))?
    }
}
