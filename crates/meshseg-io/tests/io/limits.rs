//! Refusals of what is too large, in a process that has 1 GB of address space.

use std::fs::File;
use std::process::Command;

use meshseg_io::check_memory;

use crate::samples::*;

/// Whether the calling test is to go on here. If not, it has passed in a capped process.
/// Only Linux enforces the cap.
pub fn is_capped() -> bool {
    const MARK: &str = "MESHSEG_TEST_CAPPED";
    if std::env::var_os(MARK).is_some() || !cfg!(target_os = "linux") {
        return true;
    }
    let output = Command::new("sh")
        .args(["-c", "ulimit -v 1048576 && exec \"$0\" --exact \"$1\""])
        .arg(std::env::current_exe().unwrap())
        .arg(std::thread::current().name().unwrap())
        .envs([(MARK, "1"), ("RAYON_NUM_THREADS", "2")])
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && report.contains("1 passed"), "{report}");
    false
}

/// Lengthens the file with zeros that take up no room on the disk.
fn sparse(folder: &Folder, name: &str, start: &[u8], size: u64) {
    File::options().write(true).open(folder.put(name, start)).unwrap().set_len(size).unwrap();
}

/// An archive whose last array claims to expand to 4 GB, which deflate could do.
fn bomb(mut arrays: Vec<(&str, Vec<u8>)>) -> Vec<u8> {
    let noise = (0..1u64 << 19)
        .flat_map(|step| step.pow(3).wrapping_mul(0x9e37_79b9_7f4a_7c15).to_le_bytes());
    arrays.last_mut().unwrap().1.extend(noise);
    let mut bytes = deflated_npz(&arrays);
    let entry = bytes.windows(4).rposition(|window| window == b"PK\x01\x02").unwrap();
    bytes[entry + 24..entry + 28].copy_from_slice(&4_000_000_000u32.to_le_bytes());
    bytes
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a cap on address space")]
fn what_cannot_fit_is_refused_before_it_is_read() {
    if !is_capped() {
        return;
    }
    assert_eq!(check_memory(100 << 20), Ok(()));
    assert_fails(check_memory(1 << 30), &["1.1 GB", "ulimit -v"]);

    let folder = Folder::new();
    let counts =
        |frames: u32, vertices: u32| [frames.to_be_bytes(), vertices.to_be_bytes()].concat();
    sparse(&folder, "a.mdd", &counts(100, 1_000_000), 1_200_000_408);
    sparse(&folder, "long.mdd", &counts(2_000_000, 1), 32_000_008);
    sparse(&folder, "a.obj", b"v 0 0 0\n", 2 << 30);
    let header = npy("<f2", false, &[100, 1_000_000, 3], &[]);
    sparse(&folder, "a.npy", &header, header.len() as u64 + 600_000_000);
    let ply = b"ply\nformat binary_little_endian 1.0\nelement vertex 50000000\n\
                property char x\nproperty char y\nproperty char z\nend_header\n";
    sparse(&folder, "a.ply", ply, 150_001_000);
    let points = || ("vertices", npy("<f4", false, &[1, 3], &[0.; 3]));
    let empty = |name, shape: &[usize]| (name, npy("<i1", false, shape, &[]));
    folder.put("frames.npz", bomb(vec![empty("vertices", &[100, 1_000_000, 3])]));
    folder.put("faces.npz", bomb(vec![points(), empty("faces", &[100_000_000, 3])]));
    folder.put("corners.npz", bomb(vec![points(), empty("faces", &[1_000_000_000, 3])]));
    folder.put("subject.npz", bomb(vec![points(), empty("subject", &[1_000_000_000])]));
    folder.put("tail.npz", bomb(vec![points()]));
    folder.put("false.mdd", counts(i32::MAX as u32, i32::MAX as u32));
    for (name, phrase) in [
        ("a.mdd", "1.2 GB of memory"),
        ("a.obj", "of memory"),
        ("a.npy", "1.2 GB of memory"),
        ("a.ply", "1.2 GB of memory"),
        ("frames.npz", "2.4 GB of memory"),
        ("faces.npz", "of memory"),
        ("corners.npz", "exceed the limit"),
        ("long.mdd", "exceed the limit"),
        ("subject.npz", "for each frame"),
        ("tail.npz", "more data"),
        ("false.mdd", "promises"),
    ] {
        assert_fails(folder.load(&[name]), &[name, phrase]);
    }

    folder.put("pose.obj", "v 0 0 0\n".repeat(50_000));
    assert_fails(folder.load(&["pose.obj"; 1000]), &["pose.obj", "1.2 GB of memory", "--frames"]);
}
