"""Reaching models: llama-server, the client, GPU memory and the compatibility check."""
