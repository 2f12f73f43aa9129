"""Turns a trace into plain data for the browser code to draw. Nothing here needs Streamlit."""
