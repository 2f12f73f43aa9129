"""View models of the Compare page."""
