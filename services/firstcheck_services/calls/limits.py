"""What one worker allows its callers, over gRPC and HTTP alike."""

MAX_REQUEST_BYTES = 1 << 20
MAX_RESPONSE_BYTES = 4 << 20
"""What a gRPC client accepts unless it is told otherwise."""
MAX_CALLS = 256
"""Calls that are running or queued. Any more are refused, which bounds memory."""
MAX_WAITS = MAX_CALLS // 2
"""Calls that wait for their caller to send or to read. One more cancels the oldest."""
