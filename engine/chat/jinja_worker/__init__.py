"""The process that runs chat templates. It imports only Jinja, so that it starts at once."""
