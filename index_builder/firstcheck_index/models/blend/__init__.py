"""The default model: fitted weights over signals, folded into rows. docs/method.md explains it."""
