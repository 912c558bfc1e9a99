"""Solvers turn a task into a delivery."""
