//! Readers and writers for meshes in many poses.
