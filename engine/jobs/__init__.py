"""Long work: jobs that report their progress, and the pool of processes that runs them."""

from tokenloupe.engine.jobs.pool import Pool, core_count, shared_pool
from tokenloupe.engine.jobs.progress import Job, Progress, finish
from tokenloupe.engine.jobs.sharing import Shared

__all__ = ["Job", "Pool", "Progress", "Shared", "core_count", "finish", "shared_pool"]
