//! Why files of other formats are not read, and what to do instead.

use std::path::Path;

use super::extension;

/// None for an extension that is not known to hold geometry.
pub(crate) fn reason(path: &Path) -> Option<&'static str> {
    Some(match extension(path).as_str() {
        "stl" => {
            "STL stores loose triangles without vertex numbers, so nothing says which vertex is \
             which from one pose to the next; export the poses as OBJ or PLY, keeping the vertex \
             order"
        }
        "xyz" | "pts" | "ptx" | "pcd" | "las" | "laz" | "e57" | "splat" => {
            "a point cloud has no faces, and parts are connected sets of faces; fit one mesh to \
             all the scans, and export its poses as OBJ or PLY"
        }
        "dae" | "usd" | "usda" | "usdc" | "usdz" | "3ds" | "x3d" | "wrl" | "md2" | "md5mesh"
        | "smd" | "pmx" => {
            "this format is not read; import the file into Blender, and export it as glTF (.glb) \
             or Alembic (.abc)"
        }
        "blend" | "ma" | "mb" | "max" | "c4d" | "hip" | "hiplc" | "hipnc" | "ztl" => {
            "only its own program can play a project file; export the animation from there as \
             glTF (.glb) or Alembic (.abc)"
        }
        "mc" | "mcx" | "bgeo" => "this cache format is not read; export Alembic, PC2 or MDD",
        "bvh" | "c3d" | "amc" => {
            "motion capture holds no mesh; apply it to a skinned figure, and export that as glTF \
             (.glb) or Alembic (.abc)"
        }
        "pkl" | "pt" | "pth" | "h5" | "hdf5" => {
            "this container is not read; save the arrays with \
             np.savez(\"poses.npz\", vertices=vertices, faces=faces)"
        }
        "zip" | "gz" | "tgz" | "tar" | "7z" | "rar" => "archives are not read; unpack it first",
        _ => return None,
    })
}
