"""What holds for every call, over gRPC and HTTP alike."""
