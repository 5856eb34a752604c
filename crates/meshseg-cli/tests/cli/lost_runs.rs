//! Closed streams, signals, full disks and too little memory.
#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Output, Stdio};

use meshseg::io::Staged;
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::workspace::Workspace;

/// Each command that writes, and one of its files.
const WRITERS: [(&str, &str); 3] = [
    ("segment dog --parts 4 -o out", "out/summary.json"),
    ("rig dog --bones 4 -o out/dog.glb", "out/dog.rig.npz"),
    ("convert dog -o out/dog.npz", "out/dog.npz"),
];

#[track_caller]
fn assert_nothing_hidden(workspace: &Workspace) {
    for entry in fs::read_dir(workspace.path("out")).unwrap() {
        let name = entry.unwrap().file_name();
        assert!(!name.as_encoded_bytes().starts_with(b"."), "{name:?} was left");
    }
}

fn run_under(workspace: &Workspace, ulimit: &str, line: &str) -> Output {
    let mut shell = Command::new("sh");
    shell.arg("-c").arg(format!("ulimit {ulimit} && exec \"$0\" {line}"));
    shell.arg(env!("CARGO_BIN_EXE_meshseg")).current_dir(workspace.path("")).output().unwrap()
}

/// Sends `signal` once the log has `cue`, and then calls `release`.
fn signal_at(mut command: Command, cue: &str, signal: i32, release: impl FnOnce()) -> ExitStatus {
    let mut child = command.stderr(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let mut log = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
    assert!(log.any(|line| line.contains(cue)));
    Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap();
    release();
    drop(log);
    child.wait().unwrap()
}

#[test]
fn closed_streams_lose_nothing() {
    let workspace = Workspace::new();
    for (line, file) in WRITERS {
        let (_, unread) = std::io::pipe().unwrap();
        let mut command = workspace.command(&format!("{line} -vv"));
        let status = command.stdout(unread.try_clone().unwrap()).stderr(unread).status().unwrap();
        assert!(status.success() && workspace.path(file).exists(), "{line}: {status}");
    }
}

#[test]
fn sigterm_saves_the_best_so_far() {
    let workspace = Workspace::new();
    let endless = workspace.command("segment dog -o out --sampler gibbs --sweeps 10000000 -vv");
    assert_eq!(signal_at(endless, "sweep=3", SIGTERM, || ()).signal(), Some(SIGTERM));
    assert!(workspace.read("out/summary.json").contains("\"interrupted\": true"));
    assert_nothing_hidden(&workspace);
}

#[test]
fn every_command_ends_by_the_signal_that_stopped_it() {
    let workspace = Workspace::new();
    fs::create_dir(workspace.path("out")).unwrap();
    for (line, _) in WRITERS {
        for signal in [SIGINT, SIGTERM] {
            // While we hold the folder, the command cannot finish ahead of the signal.
            let mut staged = Staged::new(&[]);
            staged.write(&workspace.path("out/other"), |_| Ok(())).unwrap();
            let held = staged.lock().unwrap();
            let command = workspace.command(&format!("{line} -v"));
            let status = signal_at(command, "read the input", signal, || drop(held));
            assert_eq!(status.signal(), Some(signal), "{line}");
            assert_nothing_hidden(&workspace);
        }
    }
}

#[test]
fn a_full_disk_gives_one_line_and_leaves_earlier_output() {
    let workspace = Workspace::new();
    for (line, _) in WRITERS {
        workspace.json(line);
        let earlier = workspace.snapshot("out");
        // In blocks of 512 or 1024 bytes, so that labels fit and no archive does.
        let output = run_under(&workspace, "-f 20", line);
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{line}: {message}");
        assert!(message.starts_with("error: cannot write out/"), "{message}");
        assert!(message.lines().count() == 1 && message.contains("free space"), "{message}");
        assert!(workspace.snapshot("out") == earlier);
        assert_nothing_hidden(&workspace);
    }
}

#[test]
fn an_output_with_other_hard_links_gives_a_warning() {
    let workspace = Workspace::new();
    workspace.write("snapshot.npz", "old");
    fs::hard_link(workspace.path("snapshot.npz"), workspace.path("dog.npz")).unwrap();
    let output = workspace.run("convert dog -o dog.npz");
    assert!(output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("dog.npz has other hard links"));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux enforces the limit")]
fn every_limit_on_address_space_gives_success_or_a_refusal() {
    let workspace = Workspace::new();
    let limits = |from: usize| (from..1 << 20).step_by(700);
    let starts = |kb: &usize| run_under(&workspace, &format!("-v {kb}"), "-V").status.success();
    let least = limits(4000).find(starts).unwrap() + 500;
    for (line, _) in WRITERS {
        workspace.json(line);
        let earlier = workspace.snapshot("out");
        let succeeds = |kb: usize| {
            let output = run_under(&workspace, &format!("-v {kb}"), &format!("{line} --threads 2"));
            let message = String::from_utf8_lossy(&output.stderr);
            if !output.status.success() {
                assert_eq!(output.status.code(), Some(1), "{line} in {kb} kB: {message}");
                assert!(
                    message.starts_with("error: ") && message.contains("ulimit -v"),
                    "{message}"
                );
                assert!(workspace.snapshot("out") == earlier);
            }
            assert_nothing_hidden(&workspace);
            output.status.success()
        };
        let refusals = limits(least).position(succeeds).unwrap();
        assert!(refusals > 0, "{line}");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux enforces the limit")]
fn a_lack_of_memory_that_no_estimate_foresaw_is_an_error_too() {
    let workspace = Workspace::new();
    workspace.json("segment dog -o out");
    let earlier = workspace.snapshot("out");
    // Estimates do not look at the limit on data.
    let output = run_under(&workspace, "-d 5000", "segment dog -o out --threads 1");
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1), "{message}");
    assert!(message.starts_with("error: this needs more memory") && message.contains("--frames"));
    assert!(workspace.snapshot("out") == earlier);
    assert_nothing_hidden(&workspace);
}
