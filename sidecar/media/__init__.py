"""Counted, budgeted bytes from a file or HTTP ranges, and the frames and sound in them."""
