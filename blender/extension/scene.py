"""Reading the selected objects, frame by frame."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeAlias

import bpy
import numpy as np
from mathutils import Matrix
from numpy.typing import NDArray

from .job import Steps

Array: TypeAlias = NDArray[Any]
SURFACES = {"MESH", "CURVE", "SURFACE", "FONT", "META"}


def read(collection: Any, name: str, dtype: Any, width: int = 1) -> Array:
    values = np.empty(len(collection) * width, dtype)
    collection.foreach_get(name, values)
    return values


def points_of(mesh: Any) -> Array:
    # Attributes are copied as one block, which `mesh.vertices` is not.
    return read(mesh.attributes["position"].data, "vector", np.float32, 3).reshape(-1, 3)


def corners_of(mesh: Any) -> Array:
    return read(mesh.attributes[".corner_vert"].data, "value", np.int32)


@dataclass
class Source:
    """A selected object, with a new mesh of it in the reference."""

    original: Any
    mesh: Any
    placement: Any
    """From the mesh to the space that is solved in."""
    corners: Array
    vertices: slice
    faces: slice

    def has_topology(self, mesh: Any) -> bool:
        counts = [(len(own.vertices), len(own.polygons)) for own in (mesh, self.mesh)]
        return counts[0] == counts[1] and np.array_equal(corners_of(mesh), self.corners)

    def has_base_topology(self) -> bool:
        return self.original.type == "MESH" and self.has_topology(self.original.data)


@dataclass
class Recording:
    sources: list[Source]
    vertices: Array
    """(frames, vertices, 3), with the reference first."""
    faces: Array


def selected_surfaces(context: Any) -> list[Any]:
    surfaces = [own for own in context.selected_objects if own.type in SURFACES]
    if not surfaces:
        raise ValueError("Select the animated meshes first")
    return surfaces


def first_simulated_frame(scene: Any) -> int:
    """A simulation that is not baked only runs if it is stepped from its start."""
    owners = [scene.rigidbody_world, *(each for own in scene.objects for each in own.modifiers)]
    starts = [own.point_cache.frame_start for own in owners if hasattr(own, "point_cache")]
    return int(min([scene.frame_start, *starts]))


@contextmanager
def at_rest(armature: Any) -> Iterator[None]:
    if armature is None:
        yield
        return
    position, armature.data.pose_position = armature.data.pose_position, "REST"
    try:
        yield
    finally:
        armature.data.pose_position = position


def new_source(original: Any, graph: Any, space: Any, last: Source | None) -> Source:
    evaluated = original.evaluated_get(graph)
    mesh = bpy.data.meshes.new_from_object(
        evaluated, preserve_all_data_layers=True, depsgraph=graph
    )
    if not mesh.polygons:
        bpy.data.meshes.remove(mesh)
        raise ValueError(f'"{original.name}" has no faces in the first frame; deselect it')
    # A material may belong to the object.
    for place, slot in enumerate(evaluated.material_slots[: len(mesh.materials)]):
        mesh.materials[place] = slot.material and slot.material.original
    vertex, face = (last.vertices.stop, last.faces.stop) if last else (0, 0)
    spans = slice(vertex, vertex + len(mesh.vertices)), slice(face, face + len(mesh.polygons))
    return Source(original, mesh, space @ evaluated.matrix_world, corners_of(mesh), *spans)


def add_sources(sources: list[Source], objects: list[Any], armature: Any, space: Any) -> None:
    with at_rest(armature):
        graph = bpy.context.evaluated_depsgraph_get()
        # The mesh of a curve or a text counts as an instance of it.
        instances = (own for own in graph.object_instances if own.is_instance)
        instancers = {own.parent.original for own in instances if own.parent.type == "MESH"}
        for own in objects:
            if own in instancers:
                raise ValueError(f'"{own.name}" has instances; add a Realize Instances node')
            source = new_source(own, graph, space, sources[-1] if sources else None)
            sources.append(source)
            # An armature is bound to the mesh as it is before any cache or simulation moves it.
            if armature and source.has_base_topology():
                places = source.mesh.attributes["position"].data
                places.foreach_set("vector", points_of(own.data).ravel())
                source.mesh.update()


def place(points: Array, placement: Any, out: Array) -> None:
    matrix = np.array(placement, np.float32)
    np.matmul(points, np.ascontiguousarray(matrix[:3, :3].T), out=out)
    if matrix[:3, 3].any():
        # Adding a row of three to every row is several times slower.
        for axis in range(3):
            out[:, axis] += matrix[axis, 3]


def read_frame(sources: list[Source], space: Any, out: Array) -> None:
    graph = bpy.context.evaluated_depsgraph_get()
    for source in sources:
        evaluated = source.original.evaluated_get(graph)
        mesh = evaluated.data if evaluated.type == "MESH" else evaluated.to_mesh()
        if not source.has_topology(mesh):
            raise ValueError(
                f'"{source.original.name}" changes its topology at frame '
                f"{graph.scene.frame_current}, which bones cannot do; "
                "turn off the modifier that adds or removes faces"
            )
        place(points_of(mesh), space @ evaluated.matrix_world, out[source.vertices])
        evaluated.to_mesh_clear()


def padded_faces(sources: list[Source]) -> Array:
    sizes = np.concatenate([read(own.mesh.polygons, "loop_total", np.int32) for own in sources])
    faces = np.full((len(sizes), sizes.max()), -1)
    corners = [own.corners + own.vertices.start for own in sources]
    faces[np.arange(sizes.max()) < sizes[:, None]] = np.concatenate(corners)
    return faces


@contextmanager
def new_sources() -> Iterator[list[Source]]:
    """A list for `record` to fill. Meshes that no object has taken are removed afterwards."""
    sources: list[Source] = []
    try:
        yield sources
    finally:
        bpy.data.batch_remove([own.mesh for own in sources if not own.mesh.users])


def record(
    sources: list[Source],
    frames: range,
    armature: Any = None,
    each_frame: Callable[[], None] = lambda: None,
) -> Steps[Recording]:
    """Reads the selection in world space; or in an armature's, with its rest pose in front."""
    scene, objects = bpy.context.scene, selected_surfaces(bpy.context)
    if len(frames) < 2:
        raise ValueError("The frame range must have at least two frames")
    current, in_front = (scene.frame_current, scene.frame_subframe), int(armature is not None)
    stepped = range(min(first_simulated_frame(scene), frames.start), frames.stop)
    try:
        for frame in stepped:
            yield "Reading frames", stepped.index(frame) / len(stepped)
            scene.frame_set(frame)
            space = armature.matrix_world.inverted_safe() if armature else Matrix()
            if frame == frames.start:
                add_sources(sources, objects, armature, space)
                vertices = np.empty(
                    (in_front + len(frames), sources[-1].vertices.stop, 3), np.float32
                )
                for own in sources:
                    place(points_of(own.mesh), own.placement, vertices[0, own.vertices])
            if frame in frames:
                read_frame(sources, space, vertices[in_front + frames.index(frame)])
                each_frame()
    finally:
        scene.frame_set(current[0], subframe=current[1])
    if all(np.array_equal(vertices[0], later) for later in vertices[:0:-1]):
        raise ValueError(
            f"Nothing that is selected moves in frames {frames[0]} to {frames[-1]}; "
            "select an animated mesh, or change the range"
        )
    return Recording(sources, vertices, padded_faces(sources))
