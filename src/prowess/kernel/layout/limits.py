"""The documented limits of the kernel."""

from prowess.kernel.layout.enums import FLICKS_PER_SECOND

MAX_DEPTH = 16  # of a chain of follow-ups
MAX_FOLLOW_UPS = 4096  # in one chain
MAX_PROC_CHAIN = 256  # reactions in one proc chain, which periods can extend across frames
MAX_TOGGLES = 16  # of one effect's activation state, in one change
MAX_REPEATS = 1_000_000  # periods, expiries or delays of one timer in one step
MAX_MONTAGE_ITERATIONS = 100_000  # sections that one montage plays in one step
MAX_ABILITY_INSTANCES = 4096  # on one actor
MAX_EFFECTS = 1 << 18  # lasting effects on one actor
MAX_NOTIFICATIONS = 1 << 20  # unprocessed events on one actor
# A despawned actor stays readable for this time, within these numbers of frames.
READABLE_FLICKS = 10 * FLICKS_PER_SECOND
MIN_READABLE_FRAMES = 2  # its last deliveries are still queued
MAX_READABLE_FRAMES = 10_000  # for worlds whose shared clock does not advance
# Rows that quadratic operations scan, for one actor in one pass or direct request.
MAX_WORK_COUNT = 1 << 31
EVALUATION_WORK_COUNT = 16  # evaluating a reaction or an effect's conditions costs this many rows
MAX_UPSTREAM_ACTORS = 64  # in one refresh of live captures; the captures stage updates any others
MAX_HOPS = 250
MAX_FAN_PROJECTILES = 4096
# Rows of one result table that direct requests may add between two steps.
MAX_PENDING_RESULTS = 100_000
PENDING_RESULTS_PER_SLOT = 16
MIN_INTERVAL_SECONDS = 0.001  # of a period or repeat that a formula computes
MAX_SECONDS = 3e9  # about 95 years, so that sums of times fit in 63 bits
MAX_BOUNCES = 10_000  # of one projectile
MAX_OBSTACLES = 4_000_000
MAX_OBSTACLE_COORDINATE = 1e9
MIN_OBSTACLE_SIZE = 1e-6  # a segment's length or a circle's radius
