//! Readers and writers for meshes in many poses: PLY, OBJ, OFF, MAT, NumPy arrays, PC2 and MDD
//! caches, glTF, FBX and Alembic.
//!
//! [`load`] turns files, folders and patterns into a pose set, in the files' vertex and polygon
//! order. [`Staged`] replaces a set of output files together.
//!
//! ```
//! use meshseg_io::{Input, Staged, load, write_pose_set};
//!
//! let folder = tempfile::tempdir()?;
//! std::fs::write(folder.path().join("2.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")?;
//! std::fs::write(folder.path().join("10.obj"), "v 0 0 0\nv 1 0 0\nv 0 0 1\n")?;
//!
//! let loaded = load(&Input { subjects: vec![vec![folder.path().into()]], ..Input::default() })?;
//! assert_eq!(loaded.frame_names, ["2.obj", "10.obj"]);
//! assert_eq!(loaded.poses.polygons().face(0), [0, 1, 2]);
//!
//! let mut staged = Staged::new(&loaded.files);
//! staged.write(&folder.path().join("out/poses.npz"), |out| write_pose_set(out, &loaded.poses))?;
//! staged.commit()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod asset;
mod companions;
mod error;
mod formats;
mod input;
mod memory;
mod staged;

pub use asset::{
    Asset, Channel, GltfMaterials, Image, ImageSource, Joint, Layer, Look, Map, Material, Section,
    Skin, Space, Take, Track, Transform, Weights, Wrap, each_texture_of, from_srgb, motions,
    placed, to_srgb,
};
pub use error::{Fault, Place, ReadError, Refusal};
pub use formats::{
    FloatArray, NpyElement, NpzWriter, Selection, is_far, matches, read_labels, read_npz_floats,
    read_npz_labels, read_text, write_coloured_ply, write_labels, write_npy, write_obj,
    write_pose_set,
};
pub use input::{
    Bound, Clip, Evidence, FrameRange, FrameRangeError, Input, Loaded, Onto, check_suspects,
    frame_label, load,
};
pub use memory::{Headroom, NotEnoughMemory, check_address_space, check_memory};
pub use staged::{Commit, Staged, WriteError, discard_staged_files};
