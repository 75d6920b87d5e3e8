"""The gRPC interface of firstcheck."""
