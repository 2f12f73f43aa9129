"""View models: plain data for the browser code to draw. Imports no Streamlit."""
