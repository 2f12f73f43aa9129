"""View models of the Diagnose page."""
