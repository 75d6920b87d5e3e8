"""The gRPC server, with health and reflection."""
