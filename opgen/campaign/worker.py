"""A local worker: reads jobs from standard input and prints their answers."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

from opgen.campaign.jobs import run_job

if __name__ == "__main__":
    # This thread only listens, so that the worker ends with its campaign, even in mid-search.
    searcher = ThreadPoolExecutor(1)
    for line in sys.stdin:
        searcher.submit(lambda job: print(run_job(job), flush=True), line)
    os._exit(0)
