use std::fs;
use std::io::{self, Cursor, Write};
use std::path::Path;
use std::sync::Barrier;

use meshseg_io::{NpzWriter, Staged, WriteError};

use crate::samples::*;

fn names(folder: &Folder) -> Vec<String> {
    let entries = fs::read_dir(folder.path("")).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn stage(targets: &[impl AsRef<Path>], content: &str) -> Result<Staged, WriteError> {
    let mut staged = Staged::new(&[]);
    for target in targets {
        staged.check(target.as_ref())?;
        staged.write(target.as_ref(), |out| out.write_all(content.as_bytes()))?;
    }
    Ok(staged)
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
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

#[test]
fn rival_commits_leave_one_whole_set() {
    let folder = Folder::new();
    let targets = ["a", "b", "c", "d", "e", "f"].map(|name| folder.path(name));
    for _ in 0..20 {
        let ready = Barrier::new(3);
        std::thread::scope(|scope| {
            for run in 0..3 {
                let (mut targets, ready) = (targets.clone(), &ready);
                targets.rotate_left(2 * run);
                scope.spawn(move || {
                    let staged = stage(&targets, &run.to_string());
                    ready.wait();
                    staged.unwrap().commit().unwrap();
                });
            }
        });
        let contents = targets.each_ref().map(read);
        assert!(contents.iter().all(|content| *content == contents[0]), "{contents:?}");
        assert_eq!(names(&folder).len(), targets.len());
        targets.iter().for_each(|target| fs::remove_file(target).unwrap());
    }
}

#[test]
fn rivals_can_make_the_same_new_folder() {
    let (folder, ready) = (Folder::new(), Barrier::new(2));
    let run = || {
        let attempts = (0..300).map(|round| {
            ready.wait();
            stage(&[folder.path(&format!("{round}/a/b/labels"))], "new")?.commit()
        });
        Vec::from_iter(attempts.filter_map(Result::err))
    };
    let failures = std::thread::scope(|scope| {
        [run, run].map(|run| scope.spawn(run)).map(|run| run.join().unwrap())
    });
    assert!(failures.iter().all(Vec::is_empty), "{failures:?}");
}

#[test]
fn a_commit_that_fails_midway_puts_the_earlier_files_back() {
    let folder = Folder::new();
    let targets = [folder.put("first", "old"), folder.path("added"), folder.put("last", "old")];
    let staged = stage(&targets, "new").unwrap();
    fs::remove_file(folder.path(&names(&folder)[0]).join("2.new")).unwrap();
    assert_fails(staged.commit(), &["cannot write", "last"]);
    assert_eq!(names(&folder), ["first", "last"]);
    assert_eq!([read(&targets[0]), read(&targets[2])], ["old", "old"]);
}

#[test]
fn only_the_files_of_dead_runs_are_cleared() {
    let folder = Folder::new();
    let live = stage(&[folder.path("live")], "live").unwrap();
    let staging = names(&folder).remove(0);
    // A copy is what a killed run leaves: the same files, with no lock on them.
    for copy in ["dead", "read"] {
        for entry in fs::read_dir(folder.path(&staging)).unwrap() {
            folder.put(&format!("{staging}{copy}/{}", entry.unwrap().file_name().display()), "");
        }
    }
    folder.put(".meshseg-lock", "");
    folder.put(".meshseg-config", "the user's own");

    let mut later = Staged::new(&[folder.path(&format!("{staging}read/0.new"))]);
    later.write(&folder.path("later"), |_| Ok(())).unwrap();
    later.commit().unwrap();
    live.commit().unwrap();
    assert_eq!(names(&folder), [".meshseg-config", &format!("{staging}read"), "later", "live"]);
    assert_eq!(read(folder.path("live")), "live");
}

#[test]
fn a_snapshot_made_of_hard_links_keeps_its_content() {
    let folder = Folder::new();
    let (labels, snapshot) = (folder.put("labels", "old"), folder.path("snapshot"));
    fs::hard_link(&labels, &snapshot).unwrap();
    stage(&[&labels], "new").unwrap().commit().unwrap();
    assert_eq!([read(labels), read(snapshot)], ["new", "old"]);
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_permissions_and_is_private_meanwhile() {
    use std::os::unix::fs::PermissionsExt;

    let folder = Folder::new();
    let mode_of =
        |name: &str| fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o777;
    for mode in [0o600, 0o640, 0o666] {
        let labels = folder.put("labels", "old");
        fs::set_permissions(&labels, fs::Permissions::from_mode(mode)).unwrap();
        let staged = stage(&[&labels], "new").unwrap();
        assert_eq!(mode_of(&names(&folder)[0]), 0o700);
        staged.commit().unwrap();
        assert_eq!((mode_of("labels"), read(labels)), (mode, "new".into()));
    }
}

#[cfg(unix)]
#[test]
fn symbolic_links_are_written_through() {
    let folder = Folder::new();
    let link = |name: &str, to: &str| {
        std::os::unix::fs::symlink(to, folder.path(name)).unwrap();
        folder.path(name)
    };
    let stored = folder.put("store/labels", "old");
    link("store/latest", "labels");
    let links = [link("chained", "store/latest"), link("dangling", "store/absent")];
    let mut staged = stage(&links, "new").unwrap();
    staged.remove(&stored);
    assert_eq!(read(&stored), "old");
    staged.commit().unwrap();
    assert!(links.iter().all(|link| link.is_symlink()));
    assert_eq!([read(&stored), read(folder.path("store/absent"))], ["new", "new"]);
    assert_eq!(fs::read_dir(folder.path("store")).unwrap().count(), 3);

    assert_fails(stage(&[&links[0], &stored], ""), &["chained", "labels", "one file"]);
    assert_fails(stage(&[link("broken", "gone/labels")], ""), &["broken", "gone/labels"]);
    assert_fails(stage(&[link("loop", "loop")], ""), &["cannot write", "loop"]);
}

#[test]
fn an_archive_fails_wherever_the_disk_fills() {
    let write = |disk: &mut [u8]| {
        let mut npz = NpzWriter::new(Cursor::new(disk));
        npz.add("first", &[3], &[1, 2, 3])?;
        npz.add("second", &[1], &[4.0])?;
        npz.finish()
    };
    let mut disk = [0; 1000];
    let needed = (0..disk.len()).find(|&size| write(&mut disk[..size]).is_ok()).unwrap();
    assert_eq!(zip::ZipArchive::new(Cursor::new(&disk[..needed])).unwrap().len(), 2);
}
