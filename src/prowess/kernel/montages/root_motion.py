"""Accumulate each actor's root motion and pushes in stage 5."""

from prowess.kernel.core.actor_rows import get_controls
from prowess.kernel.core.capacity import allocate_row
from prowess.kernel.core.math import compute_sin_cos
from prowess.kernel.intrinsics import inline_function, kernel_function
from prowess.kernel.layout.catalog import Clip
from prowess.kernel.layout.enums import MOTION_SAMPLE_FLICKS
from prowess.kernel.layout.state import Playback
from prowess.kernel.layout.tables import Tables


@inline_function
def accumulate_motion(tables: Tables, x: float, y: float, z: float, angle: float) -> None:
    """Add a displacement, rotated by `angle` radians, to the frame's motion."""
    partition = tables.partition
    partition.motion_y += y
    if angle == 0.0:
        partition.motion_x += x
        partition.motion_z += z
    else:
        rotation = compute_sin_cos(tables, angle)
        partition.motion_x += x * rotation.cosine + z * rotation.sine
        partition.motion_z += z * rotation.cosine - x * rotation.sine


@inline_function
def clear_motion(tables: Tables) -> None:
    partition = tables.partition
    partition.motion_x = partition.motion_y = partition.motion_z = partition.motion_yaw = 0.0
    partition.moved = partition.played_root_motion = False


@kernel_function
def begin_root_motion(tables: Tables, actor_slot: int) -> None:
    clear_motion(tables)
    controls = get_controls(tables, actor_slot)
    if controls.pushed:
        tables.partition.moved = True
        accumulate_motion(
            tables, controls.push_x, 0.0, controls.push_z, -tables.bodies[actor_slot].yaw
        )
        controls.push_x = controls.push_z = 0.0
        controls.pushed = False


@inline_function
def get_pose_index(clip: Clip, time_flicks: int) -> int:
    return min(time_flicks // MOTION_SAMPLE_FLICKS, clip.poses.stop - clip.poses.start - 2)


@inline_function
def get_pose_fraction(clip: Clip, pose_index: int, time_flicks: int) -> float:
    """Return the interpolation fraction to the next pose. The clip's last interval is shorter."""
    start_flicks = pose_index * MOTION_SAMPLE_FLICKS
    if clip.length - start_flicks < MOTION_SAMPLE_FLICKS:
        return (time_flicks - start_flicks) / (clip.length - start_flicks)
    return (time_flicks - start_flicks) * (1 / MOTION_SAMPLE_FLICKS)


@inline_function
def accumulate_clip_motion(
    tables: Tables, clip: Clip, start_flicks: int, end_flicks: int, scale: float
) -> None:
    """Add the clip's motion between `start_flicks` and `end_flicks`."""
    start_index = get_pose_index(clip, start_flicks)
    end_index = get_pose_index(clip, end_flicks)
    start_lower = tables.poses[clip.poses.start + start_index]
    start_upper = tables.poses[clip.poses.start + start_index + 1]
    end_lower = tables.poses[clip.poses.start + end_index]
    end_upper = tables.poses[clip.poses.start + end_index + 1]
    start_fraction = get_pose_fraction(clip, start_index, start_flicks)
    end_fraction = get_pose_fraction(clip, end_index, end_flicks)
    x = lerp_values(end_lower.x, end_upper.x, end_fraction)
    y = lerp_values(end_lower.y, end_upper.y, end_fraction)
    z = lerp_values(end_lower.z, end_upper.z, end_fraction)
    x -= lerp_values(start_lower.x, start_upper.x, start_fraction)
    y -= lerp_values(start_lower.y, start_upper.y, start_fraction)
    z -= lerp_values(start_lower.z, start_upper.z, start_fraction)
    yaw = lerp_values(start_lower.yaw, start_upper.yaw, start_fraction)
    accumulate_motion(tables, x * scale, y * scale, z * scale, tables.partition.motion_yaw - yaw)
    tables.partition.motion_yaw += lerp_values(end_lower.yaw, end_upper.yaw, end_fraction) - yaw


@inline_function
def lerp_values(lower: float, upper: float, fraction: float) -> float:
    return lower + (upper - lower) * fraction


@inline_function
def accumulate_root_motion(tables: Tables, playback: Playback, end_position: int) -> None:
    """Add the motion of the clips between the playhead and `end_position`."""
    tables.partition.moved = tables.partition.played_root_motion = True
    clips = tables.montages[playback.montage].clips
    for row_index in range(clips.start, clips.stop):
        clip = tables.clips[row_index]
        if clip.start >= end_position:
            break
        start_flicks = max(playback.position - clip.start, 0)
        end_flicks = min(end_position - clip.start, clip.length)
        if start_flicks < end_flicks and clip.poses.start < clip.poses.stop:
            accumulate_clip_motion(tables, clip, start_flicks, end_flicks, playback.scale)


@inline_function
def report_motion(tables: Tables, actor_slot: int) -> None:
    partition = tables.partition
    if partition.moved:
        motion = tables.motions[allocate_row(tables, tables.motions.header)]
        motion.actor = tables.handles[actor_slot]
        motion.batch = tables.frame_state.batch
        motion.x = partition.motion_x
        motion.y = partition.motion_y
        motion.z = partition.motion_z
        motion.yaw = partition.motion_yaw
        if tables.catalog_flags.has_movement:
            tables.movers[actor_slot].has_root_motion = partition.played_root_motion
