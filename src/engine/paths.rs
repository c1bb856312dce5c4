//! Paths as PHP's own file functions understand them.

use std::{
    ffi::{CStr, CString, OsStr},
    io,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use super::{export::unwind_on_bailout, sys};

/// Makes the path absolute, since each thread of PHP has a working directory of its own, and applies `open_basedir`.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    let given = CString::new(path.as_os_str().as_bytes())?;
    let mut directory = [0_u8; libc::PATH_MAX as usize];
    // SAFETY: the path is terminated, and the buffer is as long as `expand_filepath` expects.
    let (is_known, is_allowed) = unwind_on_bailout(|| unsafe {
        (
            !sys::expand_filepath(c".".as_ptr(), directory.as_mut_ptr().cast()).is_null(),
            sys::php_check_open_basedir_ex(given.as_ptr(), 0) == 0,
        )
    });
    if !is_allowed {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "open_basedir does not allow it"));
    }
    let directory = CStr::from_bytes_until_nul(&directory).ok().filter(|_| is_known).unwrap_or_default();
    Ok(Path::new(OsStr::from_bytes(directory.to_bytes())).join(path))
}
