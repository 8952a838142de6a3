"""The outer task loop, which returns to Python and resumes the task stack afterwards."""

from prowess.kernel.core.capacity import pop_stop_status
from prowess.kernel.intrinsics import kernel_function
from prowess.kernel.layout.runtime import Status
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import TaskType
from prowess.kernel.scheduler.direct_requests import run_direct_requests
from prowess.kernel.scheduler.passes import run_pass
from prowess.kernel.scheduler.task_types import resume_task
from prowess.kernel.spatial.bvh_updates import update_bvh


@kernel_function
def dispatch_tasks(tables: Tables, is_serial: bool) -> int:
    """Run the partition's tasks until none is left or Python is needed, and return the status.

    Build the BVH on demand only if `is_serial`, which means that no other partition is running.
    """
    partition = tables.partition
    while True:
        if partition.stop_status == Status.BUILD_BVH and is_serial:
            partition.stop_status = 0
            update_bvh(tables)
        if partition.stop_status != 0:
            return pop_stop_status(tables)
        if partition.hook != 0:
            return Status.HOOK
        if partition.direct_request_done or tables.tasks.header.count == 0:
            partition.direct_request_done = False
            return Status.DONE
        task = tables.tasks[tables.tasks.header.count - 1]
        if task.task_type == TaskType.PASS:
            run_pass(tables, task)
        elif task.task_type == TaskType.DIRECT:
            run_direct_requests(tables, task)
        else:
            resume_task(tables, task)
