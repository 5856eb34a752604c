"""Long work as a generator of steps, which a script runs through and the interface spreads out."""

import time
from collections.abc import Callable, Generator
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from threading import Event
from typing import Any, ClassVar, TypeAlias, TypeVar

import bpy

T = TypeVar("T")
Steps: TypeAlias = Generator[tuple[str, float], None, T]
"""Yields what is being done and how far it is. Closing it cancels the work."""

SLICE_SECONDS = 0.04
LOOKING_AROUND = ("MOUSEMOVE", "MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF")


def in_background(label: str, solve: Callable[[Callable[[float], None]], T]) -> Steps[T]:
    """Runs `solve(progress)` on a thread, so it must not touch Blender's data."""
    cancelled, done = Event(), 0.0

    def progress(share: float) -> None:
        nonlocal done
        done = share
        if cancelled.is_set():
            raise CancelledError

    with ThreadPoolExecutor(1) as pool:
        result = pool.submit(solve, progress)
        try:
            while not wait([result], SLICE_SECONDS).done:
                yield label, done
        finally:
            cancelled.set()
    return result.result()


class Job(bpy.types.Operator):
    """An operator whose `steps` end with a line about the result, and then any warnings."""

    bl_options = {"UNDO"}  # noqa: RUF012
    status: ClassVar[tuple[str, float] | None] = None
    """That of the job that is running in the interface."""

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("Go to Object Mode, and let any bake finish")
        return context.mode == "OBJECT" and Job.status is None

    def steps(self) -> Steps[list[str]]:
        raise NotImplementedError

    def execute(self, context: Any) -> set[str]:
        self.running = self.steps()
        while (outcome := self.advance(context)) is None:
            pass
        return outcome

    def invoke(self, context: Any, event: Any) -> set[str]:
        if context.screen.is_animation_playing:
            bpy.ops.screen.animation_cancel(restore_frame=False)
        self.running, Job.status = self.steps(), ("Starting", 0.0)
        self.timer = context.window_manager.event_timer_add(0.01, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        if event.type not in ("TIMER", "ESC"):
            # An edit or an undo would free the objects that are being read.
            return {"PASS_THROUGH" if event.type.startswith(LOOKING_AROUND) else "RUNNING_MODAL"}
        outcome: set[str] | None = {"CANCELLED"}
        try:
            if event.type == "TIMER":
                outcome = self.advance(context)
        finally:
            if outcome is not None:
                self.cancel(context)
            show_status(context)
        return outcome or {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        self.running.close()
        context.window_manager.event_timer_remove(self.timer)
        Job.status = None

    def advance(self, context: Any) -> set[str] | None:
        """Works for a moment, and returns the operator's outcome if there is one."""
        until = time.monotonic() + SLICE_SECONDS
        try:
            while time.monotonic() < until:
                status = next(self.running)
                Job.status = Job.status and status
        except StopIteration as end:
            context.scene.meshseg.outcome = "\n".join(end.value)
            for place, line in enumerate(end.value):
                self.report({"WARNING" if place else "INFO"}, line)
            return {"FINISHED"}
        except ValueError as fault:
            self.report({"ERROR"}, str(fault))
            return {"CANCELLED"}
        return None


def show_status(context: Any) -> None:
    context.workspace.status_text_set(Job.status and "{}: {:.0%}. Esc cancels".format(*Job.status))
    for area in context.screen.areas:
        area.tag_redraw()
