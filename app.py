"""Tokenloupe's Streamlit app. Start it with `tokenloupe`, or with `streamlit run app.py`."""

from tokenloupe.ui import shell

shell.run(shell.pages())
