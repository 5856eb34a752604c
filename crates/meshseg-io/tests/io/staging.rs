use std::fs;
use std::io::{self, Write};

use meshseg_io::Staged;

use crate::samples::*;

fn names(folder: &Folder) -> Vec<String> {
    let entries = fs::read_dir(folder.path("")).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn nothing_changes_until_the_commit() {
    let folder = Folder::new();
    let (input, labels) = (folder.put("input", "mesh"), folder.put("labels", "old"));
    let stale = folder.put("stale", "old");
    let stage = || {
        let mut staged = Staged::new(std::slice::from_ref(&input));
        for target in [&labels, &folder.path("new/deep/file")] {
            staged.check(target).unwrap();
            staged.write(target, |out| out.write_all(b"new")).unwrap();
        }
        [&stale, &labels, &input, &folder.path("absent")]
            .into_iter()
            .for_each(|path| staged.remove(path));
        staged
    };

    let mut failing = stage();
    assert_fails(
        failing.write(&folder.path("big"), |_| Err(io::Error::other("disk full"))),
        &["big", "disk full"],
    );
    drop(failing);
    assert_eq!(names(&folder), ["input", "labels", "stale"]);
    assert_eq!(fs::read(&labels).unwrap(), b"old");

    stage().commit().unwrap();
    assert_eq!(names(&folder), ["input", "labels", "new"]);
    assert_eq!(fs::read(&labels).unwrap(), b"new");
    assert_eq!(fs::read(folder.path("new/deep/file")).unwrap(), b"new");
    assert_eq!(
        fs::metadata(&labels).unwrap().permissions(),
        fs::metadata(&input).unwrap().permissions()
    );
}

#[test]
fn inputs_and_folders_are_refused_as_targets() {
    let folder = Folder::new();
    let input = folder.put("input", "mesh");
    let mut staged = Staged::new(std::slice::from_ref(&input));
    fs::hard_link(&input, folder.path("hard")).unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink(&input, folder.path("soft")).unwrap();
    for name in names(&folder) {
        assert_fails(staged.check(&folder.path(&name)), &["would overwrite the input"]);
    }
    assert_fails(staged.write(&folder.path("new/../input"), |_| Ok(())), &["would overwrite"]);
    assert_fails(staged.check(&folder.path("")), &["folder"]);
    assert_fails(staged.check(&folder.path("input/labels")), &["input is not a folder"]);
}
