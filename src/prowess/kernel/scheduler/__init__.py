"""The scheduler: frame stages, passes, request queues and task dispatch."""
