//! What is on disk after a replacement, and after a failed one.

use std::fs;
use std::io::ErrorKind;

use hfr_base::{io_remedy, replace_file};

#[test]
fn a_full_disk_is_named_and_leaves_only_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    replace_file(&path, |file| file.write_all(b"old")).unwrap();
    let overflow =
        replace_file(&path, |file| file.write_all(&[0; 20_000]).and(Err(ErrorKind::StorageFull.into())));
    assert!(io_remedy(&overflow.unwrap_err()).starts_with("the disk is full"));
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
#[cfg(unix)]
fn a_private_file_stays_private() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    replace_file(&path, |_| Ok(())).unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
    replace_file(&path, |file| file.write_all(b"new")).unwrap();
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_system_that_cannot_sync_a_folder_is_no_failure() {
    assert!(fs::File::open("/proc").unwrap().sync_all().is_err());
    hfr_base::sync_folder("/proc".as_ref()).unwrap();
    assert!(hfr_base::sync_folder("/proc/missing".as_ref()).is_err());
}
