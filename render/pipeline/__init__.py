"""View models of the Pipeline page: one row per step."""
