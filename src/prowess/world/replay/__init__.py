"""Recording a world, playing it back, and finding where two runs part."""

from prowess.world.replay.playback import Replay
from prowess.world.replay.recording import Recording
from prowess.world.replay.state_diff import DesyncError
from prowess.world.replay.sync_testing import SyncTest

__all__ = ["DesyncError", "Recording", "Replay", "SyncTest"]
