"""What one worker allows its callers, over gRPC and HTTP alike."""

MAX_REQUEST_BYTES = 1 << 20
MAX_CALLS = 256
"""Calls in progress or waiting in one worker. Any more are refused, which bounds memory."""
