//! Who can reach a file. Elsewhere than on Unix, its folder decides that.

#[cfg(not(unix))]
pub use elsewhere::*;
#[cfg(unix)]
pub use unix::*;

#[cfg(unix)]
mod unix {
    use std::fs::{self, File, Permissions};
    use std::io;
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
    use std::path::Path;

    /// Gives `file` the owner, group and permissions of `earlier`, if that exists.
    pub fn inherit(file: &File, earlier: &Path) -> io::Result<()> {
        let Ok(wanted) = fs::metadata(earlier) else { return Ok(()) };
        let mut mode = wanted.mode() & 0o777;
        if fchown(file, None, Some(wanted.gid())).is_err() {
            // Our own group gets no more than everyone had.
            mode &= !0o070 | mode << 3;
        }
        #[cfg(target_os = "linux")]
        inherit_access_list(file, earlier);
        // File systems without permissions refuse to set any, which matters only if they differ.
        match file.set_permissions(Permissions::from_mode(mode)) {
            Err(error) if file.metadata()?.mode() & 0o777 & !mode != 0 => return Err(error),
            // Only root can give a file away.
            _ => fchown(file, Some(wanted.uid()), None).ok(),
        };
        Ok(())
    }

    /// With such a list, the group's bits in the mode are not what the group may do.
    #[cfg(target_os = "linux")]
    fn inherit_access_list(file: &File, earlier: &Path) {
        use rustix::fs::{XattrFlags, fremovexattr, fsetxattr, getxattr};
        const NAME: &str = "system.posix_acl_access";
        let mut list = vec![0; 1 << 16];
        match getxattr(earlier, NAME, &mut list[..]) {
            Ok(size) => fsetxattr(file, NAME, &list[..size], XattrFlags::empty()).ok(),
            Err(_) => fremovexattr(file, NAME).ok(),
        };
    }

    /// Lets whoever may write in `folder` open `file`, whatever our umask is.
    pub fn share_with_writers(file: &File, folder: &Path) {
        let Ok(folder) = fs::metadata(folder) else { return };
        let write = folder.mode() & 0o222;
        fchown(file, None, Some(folder.gid())).ok();
        file.set_permissions(Permissions::from_mode(0o600 | write | write << 1)).ok();
    }

    pub fn has_other_names(file: &Path) -> bool {
        fs::metadata(file).is_ok_and(|file| file.nlink() > 1)
    }
}

#[cfg(not(unix))]
mod elsewhere {
    use std::fs::File;
    use std::io;
    use std::path::Path;

    pub fn inherit(_: &File, _: &Path) -> io::Result<()> {
        Ok(())
    }

    pub fn share_with_writers(_: &File, _: &Path) {}

    pub fn has_other_names(_: &Path) -> bool {
        false
    }
}
