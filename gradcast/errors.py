class RefusalError(Exception):
    """Work that cannot be done as asked. The message is for the user and says what to do."""
