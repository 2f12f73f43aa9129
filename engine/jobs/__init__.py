"""Long work: jobs that report their progress, and the pool of processes that runs them."""

from tokenloupe.engine.jobs.computed import Computed
from tokenloupe.engine.jobs.pool import Pool, core_count, shared_pool
from tokenloupe.engine.jobs.progress import Job, Progress, WorkerError, finish, in_one_step
from tokenloupe.engine.jobs.sharing import Recipe, Shared, share_instances

__all__ = [
    "Computed",
    "Job",
    "Pool",
    "Progress",
    "Recipe",
    "Shared",
    "WorkerError",
    "core_count",
    "finish",
    "in_one_step",
    "share_instances",
    "shared_pool",
]
