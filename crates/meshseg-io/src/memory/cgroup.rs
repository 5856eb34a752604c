//! The memory limit of Linux's control groups, which containers and batch schedulers set.

use std::fs;
use std::path::Path;

use procfs_core::process::MountInfo;
use procfs_core::{FromRead, ProcessCGroups};

/// The least limit on a process's group or any above it. `process` is its folder in `/proc`.
pub fn limit(process: &Path) -> Option<u64> {
    let groups = ProcessCGroups::from_file(process.join("cgroup")).ok()?;
    let mounts = fs::read(process.join("mountinfo")).ok()?;
    let mounts = String::from_utf8_lossy(&mounts);
    let mounts = mounts.lines().filter(|line| line.contains(" - cgroup"));
    mounts.flat_map(MountInfo::from_line).filter_map(|mount| limit_under(&mount, &groups)).min()
}

fn limit_under(mount: &MountInfo, groups: &ProcessCGroups) -> Option<u64> {
    let is_v2 = mount.fs_type == "cgroup2";
    if !is_v2 && !mount.super_options.contains_key("memory") {
        return None;
    }
    let group = groups.into_iter().find(|group| {
        if is_v2 { group.hierarchy == 0 } else { group.controllers.iter().any(|c| c == "memory") }
    })?;
    // A container sees only its own branch of the tree.
    let visible = Path::new(&group.pathname).strip_prefix(&mount.root).ok()?;
    let read = |group: &Path, file| fs::read_to_string(mount.mount_point.join(group).join(file));
    if is_v2 {
        // No limit reads as "max".
        let limits = visible.ancestors().flat_map(|group| read(group, "memory.max"));
        return limits.flat_map(|limit| limit.trim().parse()).min();
    }
    let own = visible.ancestors().flat_map(|group| read(group, "memory.limit_in_bytes"));
    // This also covers the groups above that branch.
    let statistics = read(visible, "memory.stat").unwrap_or_default();
    let inherited = statistics.lines().filter_map(|x| x.strip_prefix("hierarchical_memory_limit"));
    own.chain(inherited.map(String::from)).flat_map(|limit| limit.trim().parse()).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    const V1: &str = "cgroup cgroup rw,memory";
    const V2: &str = "cgroup2 cgroup2 rw,nsdelegate";
    const V1_UNLIMITED: &str = "9223372036854771712";

    /// The limit of a process in `groups`, where the branch `root` of a tree with `files` is mounted.
    fn limit_with(groups: &str, root: &str, kind: &str, files: &[(&str, &str)]) -> Option<u64> {
        let folder = tempfile::tempdir().unwrap();
        let tree = folder.path().join("tree");
        let mounts = format!(
            "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n\
             30 22 0:26 / {0}/cpu rw - cgroup cgroup rw,cpu\n\
             31 22 0:27 {root} {0} rw,nosuid shared:9 - {kind}\n",
            tree.display()
        );
        fs::write(folder.path().join("mountinfo"), mounts).unwrap();
        fs::write(folder.path().join("cgroup"), groups).unwrap();
        for (name, content) in files {
            fs::create_dir_all(tree.join(name).parent().unwrap()).unwrap();
            fs::write(tree.join(name), format!("{content}\n")).unwrap();
        }
        limit(folder.path())
    }

    #[test]
    fn the_tightest_of_a_tasks_nested_groups_counts() {
        let v2 = [
            ("slurm/memory.max", "9000"),
            ("slurm/job_7/memory.max", "4000"),
            ("slurm/job_7/task_0/memory.max", "max"),
            ("slurm/job_8/memory.max", "1000"),
        ];
        assert_eq!(limit_with("0::/slurm/job_7/task_0\n", "/", V2, &v2), Some(4000));
        assert_eq!(limit_with("0::/slurm/job_8\n", "/", V2, &v2), Some(1000));
        assert_eq!(limit_with("0::/user\n", "/", V2, &v2), None);

        let v1 = [
            ("memory.limit_in_bytes", V1_UNLIMITED),
            ("slurm/job_7/memory.limit_in_bytes", "4000"),
            ("slurm/job_7/task_0/memory.limit_in_bytes", V1_UNLIMITED),
            ("other/memory.limit_in_bytes", "1000"),
        ];
        let groups = "5:cpu:/other\n4:memory:/slurm/job_7/task_0\n0::/other\n";
        assert_eq!(limit_with(groups, "/", V1, &v1), Some(4000));
    }

    #[test]
    fn a_container_sees_its_limit_on_the_mounted_branch() {
        assert_eq!(limit_with("0::/\n", "/", V2, &[("memory.max", "2000")]), Some(2000));
        let in_box = |files| limit_with("4:memory:/pod/box\n", "/pod/box", V1, files);
        assert_eq!(in_box(&[("memory.limit_in_bytes", "2000")]), Some(2000));
        let on_the_pod = [
            ("memory.limit_in_bytes", V1_UNLIMITED),
            ("memory.stat", "rss 5\nhierarchical_memory_limit 3000"),
        ];
        assert_eq!(in_box(&on_the_pod), Some(3000));
    }
}
