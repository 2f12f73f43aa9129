"""The Streamlit widgets, and the view models and browser code that draw a trace."""
