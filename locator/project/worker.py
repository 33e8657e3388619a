"""`python -m locator.project.worker ROOT`: fills in vectors at low priority, then exits."""

import os
import sys

if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(19)
    from locator.project import Project

    Project(sys.argv[1])._services.maintenance.work_in_background()
